# The scalar references, random kernel programs and meters. Unlike test bodies, they are optimized.
add_library(sinter_test_support STATIC EXCLUDE_FROM_ALL memory_meter.cpp plain_product.cpp
            plain_sum.cpp planned.cpp random_program.cpp reference.cpp trial.cpp work_meter.cpp)
sinter_compile_options(sinter_test_support)
target_include_directories(sinter_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(sinter_test_support PUBLIC sinter_internal)
if(TARGET sinter_jit)
  add_dependencies(sinter_test_support sinter_jit)
endif()
