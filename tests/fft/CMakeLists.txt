sinter_test(fft sinter)

# The pinned bits hold at every level of the instruction set.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$" AND NOT SINTER_SANITIZE)
  foreach(cpu x86-64-v2 x86-64-v3)
    add_test(NAME lanes_on_${cpu} COMMAND test_fft --gtest_filter=SameBits.*)
    set_tests_properties(lanes_on_${cpu} PROPERTIES ENVIRONMENT "SINTER_CACHE_DIR=off;SINTER_CPU=${cpu}")
  endforeach()
endif()
