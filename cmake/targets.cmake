# How a folder becomes a target.

# Makes the static library acrender::NAME from the .cpp files of the current folder and of FOLDERS.
function(acrender_library name)
    cmake_parse_arguments(ARG "" "" "PUBLIC;PRIVATE;FOLDERS" ${ARGN})
    list(TRANSFORM ARG_FOLDERS APPEND /*.cpp)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp ${ARG_FOLDERS})
    list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
    add_library(acrender_${name} STATIC ${sources})
    add_library(acrender::${name} ALIAS acrender_${name})
    set_target_properties(acrender_${name} PROPERTIES EXPORT_NAME ${name})
    target_compile_features(acrender_${name} PUBLIC cxx_std_20)
    if(PROJECT_IS_TOP_LEVEL)
        target_include_directories(acrender_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
    else()
        target_include_directories(acrender_${name} SYSTEM INTERFACE $<BUILD_INTERFACE:${ACRENDER_PUBLIC_INCLUDE_DIR}>)
    endif()
    target_link_libraries(acrender_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
    acrender_precompile(acrender_${name} library)
    set_property(GLOBAL APPEND PROPERTY ACRENDER_LIBRARIES acrender_${name})
endfunction()

# Links the distribution's static archives into an executable. Loading shared libraries would take
# longer than comparing two equal PNGs. Targets name libraries plainly (`zstd`), and the linker finds
# the archive first in a folder that holds nothing else.
function(acrender_link_archives target)
    if(ACRENDER_SANITIZE)
        return()
    endif()
    set(folder ${PROJECT_BINARY_DIR}/archives)
    file(MAKE_DIRECTORY ${folder})
    foreach(name ${ARGN})
        find_library(ACRENDER_ARCHIVE_${name} lib${name}.a)
        if(ACRENDER_ARCHIVE_${name})
            file(CREATE_LINK ${ACRENDER_ARCHIVE_${name}} ${folder}/lib${name}.a SYMBOLIC)
        endif()
    endforeach()
    target_link_options(${target} PRIVATE -L${folder} -static-libstdc++ -static-libgcc -Wl,--as-needed)
endfunction()
