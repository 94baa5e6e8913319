acrender_tests(texture LINK acrender::import jpeg squish LABELS threads)
