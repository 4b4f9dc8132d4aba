sinter_test(sort sinter)

# Without AVX2, the loops are other code.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  add_test(NAME sort_x86-64-v2 COMMAND test_sort --gtest_filter=Sort.*)
  set_tests_properties(sort_x86-64-v2 PROPERTIES
                       ENVIRONMENT "SINTER_CACHE_DIR=off;SINTER_CPU=x86-64-v2")
endif()
