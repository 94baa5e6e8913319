add_library(gate_toy STATIC toy/toy.cpp)
target_link_libraries(gate_toy PUBLIC acrender::rhi)
acrender_add_shaders(gate_toy NAMESPACE acrender::toy SOURCES toy/quad.vert toy/quad.frag toy/copy.frag)

add_executable(toy toy/main.cpp)
target_link_libraries(toy PRIVATE gate_toy acrender::cli)

acrender_tests(gate LINK gate_toy acrender::gates acrender::import acrender::backends LABELS driver)
add_dependencies(gate_tests toy acrender)
