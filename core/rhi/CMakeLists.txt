acrender_library(rhi PUBLIC acrender::base)
