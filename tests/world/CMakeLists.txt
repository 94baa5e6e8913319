acrender_tests(world LINK acrender::render acrender::import acrender::gates acrender::backends LABELS driver)
add_dependencies(world_tests fixtures)

# It configures Catch2 before including it.
set_source_files_properties(studio.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
set_tests_properties(world PROPERTIES COST 1000)  # the longest, so ctest starts it first
