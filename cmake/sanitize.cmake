# Builds with ACRENDER_SANITIZE, which need clang. They run once, so they are set up to compile quickly.

# Gives TARGET the precompiled system headers for a `library` or a `test`.
function(acrender_precompile target kind)
    if(ACRENDER_SANITIZE AND NOT target STREQUAL acrender_image)
        target_precompile_headers(${target} REUSE_FROM precompiled_${kind})
    elseif(ACRENDER_SANITIZE)
        # Loops over pixels are too slow without the optimiser.
        target_compile_options(${target} PRIVATE -O1)
    endif()
endfunction()

if(NOT ACRENDER_SANITIZE)
    return()
endif()

# Templates from system headers stay plain, which halves the time. libstdc++ checks their indices itself.
set(ignored ${PROJECT_BINARY_DIR}/not_instrumented.txt)
set(plain "src:/usr/*")
if(ACRENDER_SANITIZE MATCHES thread)
    # TSan has to see the atomics in them.
    set(plain "")
endif()
file(CONFIGURE OUTPUT ${ignored} CONTENT "${plain}\n")
set(CMAKE_CXX_FLAGS_RELEASE "")
# A precompiled header fits only one code model.
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
add_compile_options(-fsanitize=${ACRENDER_SANITIZE} -fno-sanitize=vptr,function -fno-sanitize-recover=all
                    -fsanitize-ignorelist=${ignored} -D_GLIBCXX_ASSERTIONS -O0 -gline-tables-only -fPIC -pthread)
add_link_options(-fsanitize=${ACRENDER_SANITIZE} -fuse-ld=lld)
if(ACRENDER_SANITIZE MATCHES fuzzer)
    file(CONFIGURE OUTPUT ${ignored}.coverage CONTENT "src:/usr/*\nsrc:*/tests/*\n")
    add_compile_options(-fsanitize-coverage-ignorelist=${ignored}.coverage)
endif()

set(headers algorithm array atomic bit charconv chrono cmath condition_variable cstring deque filesystem functional
            map memory mutex numeric optional set span string thread unordered_map variant vector
            fmt/core.h glm/glm.hpp nlohmann/json.hpp)
list(TRANSFORM headers REPLACE ".+" "<\\0>")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
foreach(kind library test)
    add_library(precompiled_${kind} OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
    target_precompile_headers(precompiled_${kind} PRIVATE ${headers})
endforeach()
target_precompile_headers(precompiled_test PRIVATE <catch2/catch.hpp>)
