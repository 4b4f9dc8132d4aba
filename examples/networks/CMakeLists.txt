foreach(name decoder cnn)
  sinter_example(${name} ${name}.cpp)
  add_test(NAME example_${name}
           COMMAND example_${name} ${CMAKE_CURRENT_SOURCE_DIR}/expected.safetensors)
  set_tests_properties(example_${name} PROPERTIES ENVIRONMENT SINTER_CACHE_DIR=off)
endforeach()
