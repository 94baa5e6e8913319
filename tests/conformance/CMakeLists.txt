acrender_tests(conformance LINK acrender::backends LABELS driver)
file(GLOB shaders CONFIGURE_DEPENDS shaders/*.vert shaders/*.frag)
acrender_add_shaders(conformance_tests NAMESPACE acrender::conformance SOURCES ${shaders})

# It configures Catch2 before including it.
set_source_files_properties(rig.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
