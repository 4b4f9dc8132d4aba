# The scalar reference and random kernel programs. Unlike test bodies, they are optimized.
add_library(sinter_test_support STATIC EXCLUDE_FROM_ALL random_program.cpp reference.cpp trial.cpp)
sinter_compile_options(sinter_test_support)
target_include_directories(sinter_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(sinter_test_support PUBLIC sinter_internal)
