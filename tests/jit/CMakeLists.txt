if(SINTER_WITH_JIT)
  sinter_test(jit sinter_test_support)
endif()
