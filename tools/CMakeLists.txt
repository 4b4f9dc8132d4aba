add_subdirectory(command)
if(SINTER_BUILD_TESTS)
  add_subdirectory(ulp)
endif()
