sinter_example(transformer transformer.cpp)
add_test(NAME example_transformer
         COMMAND example_transformer ${CMAKE_CURRENT_SOURCE_DIR}/transformer.safetensors)
set_tests_properties(example_transformer PROPERTIES ENVIRONMENT SINTER_CACHE_DIR=off)
