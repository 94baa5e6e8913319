acrender_tests(compare LINK acrender::gates png16 z LABELS threads)
add_dependencies(compare_tests acrender)
