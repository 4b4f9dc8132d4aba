sinter_test(product sinter_test_support)

# Each level has tiles of its own shapes. Sanitized builds have only the portable one.
if(NOT SINTER_SANITIZE AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  foreach(cpu x86-64-v2 x86-64-v3)
    add_test(NAME product_${cpu} COMMAND test_product --gtest_filter=ProductOrder.*/Interpreter)
    set_tests_properties(product_${cpu} PROPERTIES ENVIRONMENT "SINTER_CACHE_DIR=off;SINTER_CPU=${cpu}")
  endforeach()
endif()
