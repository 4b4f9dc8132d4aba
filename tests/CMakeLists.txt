find_package(GTest REQUIRED)

# sinter_test(NAME [LIBRARY...]) makes the program test_NAME from this folder's *_test.cpp files.
function(sinter_test name)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(test_${name} ${sources})
  sinter_compile_options(test_${name})
  # Optimizing test bodies would take longer than running them.
  target_compile_options(test_${name} PRIVATE -O0)
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(test_${name} PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT SINTER_CACHE_DIR=off)
endfunction()

sinter_add_subfolders()
