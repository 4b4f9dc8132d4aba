sinter_test(native sinter_test_support)
target_compile_definitions(test_native PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures"
                           PROBE="$<TARGET_FILE:native_probe>"
                           MODELS="$<TARGET_FILE:native_models>"
                           SANITIZERS="${SINTER_SANITIZE}"
                           FAKE_JIT="$<TARGET_FILE:native_fake_jit>")

foreach(program probe models)
  add_executable(native_${program} programs/${program}.cpp)
  sinter_compile_options(native_${program})
  target_link_libraries(native_${program} PRIVATE sinter Threads::Threads ${CMAKE_DL_LIBS})
  # The older kind of run path, which conda's compilers write, would overrule LD_LIBRARY_PATH.
  target_link_options(native_${program} PRIVATE LINKER:--enable-new-dtags)
endforeach()

add_library(native_fake_jit MODULE programs/fake_jit.cpp)
sinter_compile_options(native_fake_jit)
target_include_directories(native_fake_jit PRIVATE ${PROJECT_SOURCE_DIR}/src)
add_dependencies(test_native native_probe native_models native_fake_jit)

if(TARGET sinter_cli)
  target_compile_definitions(test_native PRIVATE COMMAND="$<TARGET_FILE:sinter_cli>")
  add_dependencies(test_native sinter_cli)
else()
  target_compile_definitions(test_native PRIVATE COMMAND="")
endif()
if(SINTER_SHARED)
  target_compile_definitions(test_native PRIVATE LIBRARY="$<TARGET_SONAME_FILE:sinter>")
endif()
