# An object library, so that its malloc is always linked.
add_library(meter OBJECT meter.cpp malloc.cpp)
sinter_compile_options(meter)
target_include_directories(meter PUBLIC ..)
target_link_libraries(meter PUBLIC workloads benchmark::benchmark)
