acrender_tests(conformance LINK acrender::backends LABELS driver)
file(GLOB shaders CONFIGURE_DEPENDS shaders/*.vert shaders/*.frag)
acrender_add_shaders(conformance_tests NAMESPACE acrender::conformance SOURCES ${shaders})
