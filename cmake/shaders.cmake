# Compiles GLSL for both APIs at build time and embeds the results.
find_program(ACRENDER_GLSLANG glslangValidator)
if(NOT ACRENDER_SHADER_INCLUDE_DIR)
    set(ACRENDER_SHADER_INCLUDE_DIR ${CMAKE_CURRENT_LIST_DIR}/../shaders/include)
endif()
set_property(GLOBAL PROPERTY ACRENDER_SHADER_INCLUDE_DIR ${ACRENDER_SHADER_INCLUDE_DIR})

# acrender_add_shaders(TARGET NAMESPACE ns SOURCES a.vert a.frag ...)
# Gives TARGET the header <TARGET_shaders.hpp>, which declares ns::a_vert and ns::a_frag as rhi::Shader.
# A source starts with its #include of dialect.glsl; the #version line is added here.
function(acrender_add_shaders target)
    cmake_parse_arguments(ARG "" "NAMESPACE" "SOURCES" ${ARGN})
    if(NOT ARG_NAMESPACE OR NOT ARG_SOURCES OR ARG_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "Usage: acrender_add_shaders(TARGET NAMESPACE ns SOURCES a.vert a.frag ...)")
    endif()
    if(NOT ACRENDER_GLSLANG)
        message(FATAL_ERROR "glslangValidator was not found. Install glslang-tools.")
    endif()
    get_property(include_dir GLOBAL PROPERTY ACRENDER_SHADER_INCLUDE_DIR)
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_shaders)
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed_shader.cmake)
    if(ACRENDER_IN_TREE)
        set(header core/rhi/shader.hpp)
    else()
        set(header acrender/core/rhi/shader.hpp)
    endif()
    set(declarations "")
    foreach(source ${ARG_SOURCES})
        cmake_path(ABSOLUTE_PATH source NORMALIZE)
        cmake_path(GET source FILENAME file)
        if(NOT file MATCHES "\\.(vert|frag)$")
            message(FATAL_ERROR "${source}: name a shader .vert or .frag, and leave out the files that it includes.")
        endif()
        string(MAKE_C_IDENTIFIER ${file} symbol)
        add_custom_command(
            OUTPUT ${folder}/${symbol}.cpp
            COMMAND ${CMAKE_COMMAND} -DGLSLANG=${ACRENDER_GLSLANG} -DSOURCE=${source} -DINCLUDE_DIR=${include_dir}
                    -DNAMESPACE=${ARG_NAMESPACE} -DSYMBOL=${symbol} -DFOLDER=${folder} -DHEADER=${header} -P ${script}
            DEPENDS ${source} ${script}
            DEPFILE ${folder}/${symbol}.d
            COMMENT "Compiling shader ${file}"
            VERBATIM)
        target_sources(${target} PRIVATE ${folder}/${symbol}.cpp)
        string(APPEND declarations "extern const acrender::rhi::Shader ${symbol};\n")
    endforeach()
    file(CONFIGURE OUTPUT ${folder}/${target}_shaders.hpp CONTENT
         "#pragma once\n#include \"${header}\"\nnamespace ${ARG_NAMESPACE} {\n${declarations}}\n")
    target_include_directories(${target} PRIVATE ${folder})
endfunction()
