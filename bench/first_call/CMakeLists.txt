if(NOT SINTER_WITH_JIT OR NOT TARGET sinter_cli)
  return()
endif()

add_executable(first_call_child child.cpp)
sinter_compile_options(first_call_child)
target_link_libraries(first_call_child PRIVATE sinter::sinter)

add_executable(bench_first_call first_call.cpp)
sinter_compile_options(bench_first_call)
target_compile_definitions(bench_first_call PRIVATE CHILD="$<TARGET_FILE:first_call_child>"
                           COMMAND="$<TARGET_FILE:sinter_cli>")
target_link_libraries(bench_first_call PRIVATE benchmark::benchmark_main)
add_dependencies(bench_first_call first_call_child sinter_cli)
