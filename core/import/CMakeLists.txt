acrender_library(import PUBLIC acrender::scene acrender::image PRIVATE freetype brotlidec brotlicommon png16 z)
find_path(ACRENDER_FREETYPE_HEADERS ft2build.h PATH_SUFFIXES freetype2 REQUIRED)
target_include_directories(acrender_import SYSTEM PRIVATE ${ACRENDER_FREETYPE_HEADERS})
