# Each NAME_fuzzer.cpp is the libFuzzer program fuzz_NAME. `./dev fuzz` runs them.
if(NOT SINTER_BUILD_FUZZERS)
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "SINTER_BUILD_FUZZERS needs Clang; try `cmake --preset fuzz`")
endif()

# Only the coverage of the parsers and of the planner, which takes what they read, guides a fuzzer.
# The other objects stay those of the asan preset.
foreach(component support kernel native problem loops fuse io)
  target_compile_options(sinter_${component} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source ${sources})
  string(REGEX REPLACE ".*/(.*)_fuzzer.cpp" "fuzz_\\1" program ${source})
  add_executable(${program} ${source})
  sinter_compile_options(${program})
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${program} PRIVATE sinter_internal)
  target_compile_options(${program} PRIVATE -fsanitize=fuzzer)
  target_link_options(${program} PRIVATE -fsanitize=fuzzer)
endforeach()

# A fuzzer starts from the files in its corpus folder, and adds to them.
foreach(format npy safetensors)
  file(GLOB seeds ${PROJECT_SOURCE_DIR}/tests/io/fixtures/*.${format})
  file(COPY ${seeds} DESTINATION ${PROJECT_BINARY_DIR}/corpus/fuzz_${format})
endforeach()
file(GLOB recordings ../native/fixtures/*.kernels)
file(GLOB bundles ../native/fixtures/*.bundle)
file(COPY ${recordings} DESTINATION ${PROJECT_BINARY_DIR}/corpus/fuzz_recording)
file(COPY ${bundles} DESTINATION ${PROJECT_BINARY_DIR}/corpus/fuzz_bundle)
