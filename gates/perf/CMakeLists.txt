# A library of its own, so that only programs with a perf command get its operator new.
acrender_library(perf PUBLIC acrender::gates PRIVATE acrender::import)
target_include_directories(acrender_perf PRIVATE ${PROJECT_BINARY_DIR}/gates)
