acrender_tests(scene LINK acrender::import LABELS threads)
add_dependencies(scene_tests acrender)
