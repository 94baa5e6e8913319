cmake_minimum_required(VERSION 3.25)
project(acrender VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Headless renderer and differential gate toolkit for OpenGL and Vulkan")

option(ACRENDER_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ACRENDER_WERROR "Treat compiler warnings as errors" OFF)
set(ACRENDER_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined or thread")

include(cmake/settings.cmake)
include(cmake/targets.cmake)
include(cmake/shaders.cmake)
include(cmake/add_gate.cmake)

# A folder uses only those before it.
foreach(folder core/base core/image core/scene core/import core/rhi core/render record backends gates cli
               fixtures bench)
    if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
        add_subdirectory(${folder})
    endif()
endforeach()

if(ACRENDER_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
