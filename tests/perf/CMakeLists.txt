acrender_tests(perf LINK acrender::perf acrender::render acrender::import acrender::backends ${CMAKE_DL_LIBS} LABELS driver)
add_library(perf_plugin MODULE plugin/plugin.cpp)
add_dependencies(perf_tests acrender fixtures perf_plugin)
