acrender_library(base PUBLIC Threads::Threads PRIVATE xxhash)
