acrender_tests(base LINK acrender::base LABELS threads)
