find_package(GTest REQUIRED)

# Optimizing test bodies would take longer than running them.
function(sinter_test_options target)
  sinter_compile_options(${target})
  target_compile_options(${target} PRIVATE -O0)
endfunction()

sinter_header_set(test_headers gmock/gmock.h gtest/gtest.h)
sinter_test_options(test_headers)
target_link_libraries(test_headers PRIVATE GTest::gmock)

# sinter_test(NAME [LIBRARY...]) makes the program test_NAME from this folder's *_test.cpp files.
function(sinter_test name)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(test_${name} ${sources})
  sinter_test_options(test_${name})
  target_precompile_headers(test_${name} REUSE_FROM test_headers)
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(test_${name} PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT SINTER_CACHE_DIR=off)
endfunction()

sinter_add_subfolders()
