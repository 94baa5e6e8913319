add_executable(acrender-write-manual main.cpp)
target_link_libraries(acrender-write-manual PRIVATE acrender::cli)
add_custom_command(
    OUTPUT acrender.1 acrender.bash
    COMMAND acrender-write-manual acrender.1 acrender.bash
    DEPENDS acrender-write-manual
    COMMENT "Writing the man page and the bash completion")
add_custom_target(acrender_manual ALL DEPENDS acrender.1 acrender.bash)
