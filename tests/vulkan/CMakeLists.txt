acrender_tests(vulkan LINK acrender::backends LABELS driver)
acrender_add_shaders(vulkan_tests NAMESPACE shaders SOURCES cover.vert shade.frag)
