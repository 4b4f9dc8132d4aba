find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS runner/*.cpp)
add_executable(conformance ${sources})
sinter_compile_options(conformance)
# Optimizing the runner would take longer than running it.
target_compile_options(conformance PRIVATE -O0)
target_link_libraries(conformance PRIVATE sinter nlohmann_json::nlohmann_json ZLIB::ZLIB)

file(GLOB cases CONFIGURE_DEPENDS cases/*.jsonl.gz)
add_test(NAME conformance_interpreter COMMAND conformance ${cases})
set_tests_properties(conformance_interpreter PROPERTIES
                     ENVIRONMENT "SINTER_BACKEND=interpreter;SINTER_CACHE_DIR=off")
if(SINTER_WITH_JIT)
  # Nearly every case is a kernel of its own.
  add_test(NAME conformance_jit COMMAND conformance --every 37 ${cases})
  set_tests_properties(conformance_jit PROPERTIES
                       ENVIRONMENT "SINTER_BACKEND=jit;SINTER_CACHE_DIR=off")
endif()
