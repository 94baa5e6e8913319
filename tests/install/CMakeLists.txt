# Never built: it gives scripts/lint the commands that compile the example.
set(example ${PROJECT_SOURCE_DIR}/examples/own-renderer)
set(ACRENDER_IN_TREE OFF)
file(GLOB sources CONFIGURE_DEPENDS ${example}/*.cpp)
file(GLOB shaders CONFIGURE_DEPENDS ${example}/shaders/*.vert ${example}/shaders/*.frag)
add_library(still_life OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(still_life SYSTEM PRIVATE ${ACRENDER_PUBLIC_INCLUDE_DIR})
target_compile_definitions(still_life PRIVATE "EXPECTED=\"expected\"")
acrender_add_shaders(still_life NAMESPACE shaders SOURCES ${shaders})
