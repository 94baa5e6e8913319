acrender_tests(layout)
