add_library(acrender_record SHARED api.cpp recorder.cpp)
add_library(acrender::record ALIAS acrender_record)
# SOVERSION is ACR_ABI_VERSION.
set_target_properties(acrender_record PROPERTIES EXPORT_NAME record SOVERSION 1
                                                 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(acrender_record PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(acrender_record PRIVATE acrender::import)
# The engine may have its own zstd, fmt or glm.
target_link_options(acrender_record PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                                            LINKER:--as-needed)
