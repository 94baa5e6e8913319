acrender_tests(png LINK acrender::image png16 z)
