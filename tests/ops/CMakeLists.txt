sinter_test(ops sinter_internal)

add_executable(op_reference ${PROJECT_SOURCE_DIR}/tools/op_reference.cpp)
sinter_compile_options(op_reference)
target_link_libraries(op_reference PRIVATE sinter_internal)
add_test(NAME op_reference_is_current COMMAND op_reference --check ${PROJECT_SOURCE_DIR}/docs)
