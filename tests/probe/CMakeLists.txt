acrender_tests(probe LINK acrender::probe acrender::backends LABELS driver)
add_dependencies(probe_tests acrender)
