add_executable(bench_small_calls main.cpp)
sinter_compile_options(bench_small_calls)
target_link_libraries(bench_small_calls PRIVATE meter Threads::Threads)
