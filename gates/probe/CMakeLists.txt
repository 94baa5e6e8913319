acrender_library(probe PUBLIC acrender::rhi)
acrender_add_shaders(acrender_probe NAMESPACE acrender::gates
                     SOURCES ${PROJECT_SOURCE_DIR}/shaders/probe.vert ${PROJECT_SOURCE_DIR}/shaders/probe.frag)
