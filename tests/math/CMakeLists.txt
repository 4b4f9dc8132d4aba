if(TARGET sinter_ulp)
  sinter_test(math sinter_ulp)
endif()
