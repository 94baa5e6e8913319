acrender_tests(render LINK acrender::render acrender::backends)
