add_executable(culprit_trials EXCLUDE_FROM_ALL culprit_trials.cpp)
target_link_libraries(culprit_trials PRIVATE acrender::cli)
