cmake_minimum_required(VERSION 3.25)
project(still_life LANGUAGES CXX)

find_package(acrender 0.1 REQUIRED)
find_package(glm REQUIRED)
find_package(Catch2 REQUIRED)

add_library(still_life STATIC still_life.cpp)
target_link_libraries(still_life PUBLIC acrender::rhi PRIVATE glm::glm)
acrender_add_shaders(still_life NAMESPACE shaders SOURCES shaders/thing.vert shaders/thing.frag shaders/id.frag)

add_executable(still-life main.cpp)
target_link_libraries(still-life PRIVATE still_life acrender::cli)

enable_testing()
acrender_add_gate(NAME frames PROGRAM still-life EXPECTED expected)

add_executable(unit-tests unit_tests.cpp)
target_link_libraries(unit-tests PRIVATE still_life acrender::backends acrender::gates Catch2::Catch2WithMain)
target_compile_definitions(unit-tests PRIVATE "EXPECTED=\"${PROJECT_SOURCE_DIR}/expected\"")
add_test(NAME unit COMMAND unit-tests)
