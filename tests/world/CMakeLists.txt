acrender_tests(world LINK acrender::render acrender::import acrender::gates acrender::backends LABELS driver)
add_dependencies(world_tests fixtures)
