acrender_library(image PUBLIC acrender::base PRIVATE png16 z deflate jpeg)
