add_executable(record_bench EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(record_bench PRIVATE acrender::record)
