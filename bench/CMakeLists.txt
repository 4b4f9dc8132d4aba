# Each NAME_bench.cpp here is the program bench_NAME. A benchmark that needs more has a folder.
# `./dev bench` runs every program whose name starts with bench_.
find_package(benchmark CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp)
foreach(source ${sources})
  string(REGEX REPLACE ".*/(.*)_bench.cpp" "bench_\\1" program ${source})
  add_executable(${program} ${source})
  sinter_compile_options(${program})
  # What sinter is compared with gets the compiler's best.
  target_compile_options(${program} PRIVATE -O3 -march=native)
  target_link_libraries(${program} PRIVATE sinter::sinter Eigen3::Eigen benchmark::benchmark_main)
endforeach()

sinter_add_subfolders()
