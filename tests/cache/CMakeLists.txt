sinter_test(cache sinter_test_support)
target_compile_definitions(test_cache PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures"
                           PROBE="$<TARGET_FILE:cache_probe>"
                           SANITIZERS="${SINTER_SANITIZE}"
                           FAKE_JIT="$<TARGET_FILE:cache_fake_jit>")

add_executable(cache_probe programs/probe.cpp)
sinter_compile_options(cache_probe)
target_link_libraries(cache_probe PRIVATE sinter Threads::Threads ${CMAKE_DL_LIBS})

add_library(cache_fake_jit MODULE programs/fake_jit.cpp)
sinter_compile_options(cache_fake_jit)
target_include_directories(cache_fake_jit PRIVATE ${PROJECT_SOURCE_DIR}/src)
add_dependencies(test_cache cache_probe cache_fake_jit)

if(TARGET sinter_cli)
  target_compile_definitions(test_cache PRIVATE COMMAND="$<TARGET_FILE:sinter_cli>")
  add_dependencies(test_cache sinter_cli)
else()
  target_compile_definitions(test_cache PRIVATE COMMAND="")
endif()
if(SINTER_SHARED)
  target_compile_definitions(test_cache PRIVATE LIBRARY="$<TARGET_SONAME_FILE:sinter>")
endif()
