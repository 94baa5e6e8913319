# The example is built without a sanitizer, so it could not link such libraries.
if(ACRENDER_INSTALL AND NOT ACRENDER_SANITIZE)
    add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/quick ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_BINARY_DIR}/scratch)
    set_tests_properties(install PROPERTIES LABELS driver TIMEOUT 900 ENVIRONMENT
                         "CXX=${CMAKE_CXX_COMPILER};CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}")
endif()

# Never built: it gives scripts/lint the commands that compile the example.
set(example ${PROJECT_SOURCE_DIR}/examples/own-renderer)
set(ACRENDER_IN_TREE OFF)
file(GLOB sources CONFIGURE_DEPENDS ${example}/*.cpp)
file(GLOB shaders CONFIGURE_DEPENDS ${example}/shaders/*.vert ${example}/shaders/*.frag)
add_library(still_life OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(still_life SYSTEM PRIVATE ${ACRENDER_PUBLIC_INCLUDE_DIR})
target_compile_definitions(still_life PRIVATE "EXPECTED=\"expected\"")
acrender_add_shaders(still_life NAMESPACE shaders SOURCES ${shaders})
