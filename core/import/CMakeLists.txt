acrender_library(import PUBLIC acrender::scene acrender::image PRIVATE tinygltf freetype)
