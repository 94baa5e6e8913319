acrender_library(scene PUBLIC acrender::base PRIVATE zstd)
