acrender_library(gates FOLDERS compare PUBLIC acrender::image)
add_subdirectory(probe)
