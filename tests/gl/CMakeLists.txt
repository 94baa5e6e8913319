acrender_tests(gl LINK acrender::backends LABELS driver)
