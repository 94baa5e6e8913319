acrender_tests(import LINK acrender::import LABELS threads)
