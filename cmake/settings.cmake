# Compiler and linker settings for everything in this project.
if(PROJECT_IS_TOP_LEVEL)
    if(NOT CMAKE_BUILD_TYPE)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
    endif()
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    find_program(ACRENDER_CCACHE ccache)
    if(ACRENDER_CCACHE)
        set(CMAKE_C_COMPILER_LAUNCHER ${ACRENDER_CCACHE})
        set(CMAKE_CXX_COMPILER_LAUNCHER ${ACRENDER_CCACHE})
    endif()
else()
    # Only acrender's own folders see its sources; the outer project gets the public headers.
    include_directories(${PROJECT_SOURCE_DIR})
    # An outer project without a build type would get gates that are many times slower.
    add_compile_options($<$<CONFIG:>:-O2>)
endif()
set(ACRENDER_IN_TREE ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Without fused multiply-add, the same source bakes to the same bytes on x86-64 and Arm.
add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off)
if(ACRENDER_WERROR)
    add_compile_options(-Werror)
endif()

find_package(Threads REQUIRED)
