sinter_test(profile sinter_internal)
target_include_directories(test_profile SYSTEM PRIVATE ${SINTER_JSON_INCLUDE_DIR})
target_compile_definitions(test_profile PRIVATE PROBE="$<TARGET_FILE:profile_probe>" COMMAND="")

add_executable(profile_probe probe.cpp)
sinter_compile_options(profile_probe)
target_link_libraries(profile_probe PRIVATE sinter Threads::Threads)
add_dependencies(test_profile profile_probe)
