acrender_tests(record LINK acrender::record acrender::import LABELS threads)

add_executable(record-example ${PROJECT_SOURCE_DIR}/examples/c/record.c)
set_target_properties(record-example PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(record-example PRIVATE -Wpedantic)
target_link_libraries(record-example PRIVATE acrender::record)
add_dependencies(record_tests acrender record-example)

# Mono cannot load a library that needs a sanitizer's runtime.
if(ACRENDER_SANITIZE)
    target_compile_definitions(record_tests PRIVATE ACRENDER_WITHOUT_MONO)
endif()
