# Run by acrender_add_shaders: turns SOURCE into FOLDER/SYMBOL.cpp and its dependency file.
cmake_path(GET SOURCE FILENAME name)
cmake_path(GET SOURCE PARENT_PATH source_dir)
cmake_path(GET SOURCE EXTENSION LAST_ONLY stage)
set(stem ${FOLDER}/${SYMBOL})
file(WRITE ${stem}${stage} "#version 450 core\n#extension GL_GOOGLE_include_directive : require\n#include \"${name}\"\n")
set(arguments -I${source_dir} -I${INCLUDE_DIR} ${stem}${stage})
if(stage STREQUAL .frag)
    list(PREPEND arguments -DFRAGMENT_SHADER)
    set(table -DTEXTURE_TABLE)
endif()

function(glslang)
    execute_process(COMMAND ${GLSLANG} ${ARGN} ${arguments} RESULT_VARIABLE failed OUTPUT_VARIABLE output
                    ERROR_VARIABLE errors)
    if(failed)
        message(FATAL_ERROR "${SOURCE}:\n${output}${errors}")
    endif()
    set(output "${output}" PARENT_SCOPE)
endfunction()

# SPIR-V 1.3 keeps `discard` as OpKill, which needs no device feature.
glslang(--target-env vulkan1.1 -x -o ${stem}.plain --depfile ${stem}.deps)
glslang(--target-env vulkan1.1 -x -o ${stem}.table ${table})
glslang(-E)
# GL drivers refuse the include extension and the #line directives that name files.
string(REGEX REPLACE "#(version|line|extension GL_GOOGLE)[^\n]*" "" glsl "${output}")
string(REGEX REPLACE "\n[ \n]*\n" "\n" glsl "${glsl}")

file(READ ${stem}.plain plain)
file(READ ${stem}.table table)
file(WRITE ${stem}.cpp "#include \"${HEADER}\"
namespace ${NAMESPACE} {
static const std::uint32_t plain[] = {\n${plain}};
static const std::uint32_t table[] = {\n${table}};
extern const acrender::rhi::Shader ${SYMBOL};
constinit const acrender::rhi::Shader ${SYMBOL} = {\"${name}\", plain, table, R\"glsl(${glsl})glsl\"};
}
")
file(READ ${stem}.deps dependencies)
string(REPLACE ".plain:" ".cpp:" dependencies "${dependencies}")
file(WRITE ${stem}.d "${dependencies}")
