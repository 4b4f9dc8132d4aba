# Each NAME.cpp here is the program example_NAME. An example that needs more has a folder.

# sinter_example(NAME SOURCE...) makes the program example_NAME.
function(sinter_example name)
  add_executable(example_${name} ${ARGN})
  sinter_compile_options(example_${name})
  target_link_libraries(example_${name} PRIVATE sinter::sinter)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  sinter_example(${name} ${source})
  add_test(NAME example_${name} COMMAND example_${name})
  set_tests_properties(example_${name} PROPERTIES ENVIRONMENT SINTER_CACHE_DIR=off)
endforeach()

sinter_add_subfolders()
