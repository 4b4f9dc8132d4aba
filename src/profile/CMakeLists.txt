sinter_component(profile)
target_include_directories(sinter_profile SYSTEM PRIVATE ${SINTER_JSON_INCLUDE_DIR})
