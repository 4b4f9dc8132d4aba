# The shapes are the race's, so that the two measure the same thing.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(script ${PROJECT_SOURCE_DIR}/bench/race/workloads.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
execute_process(COMMAND ${Python3_EXECUTABLE} -B ${script} OUTPUT_VARIABLE jobs
                COMMAND_ERROR_IS_FATAL ANY)
file(CONFIGURE OUTPUT jobs.def CONTENT "${jobs}")

add_executable(bench_throughput main.cpp baselines.cpp)
sinter_compile_options(bench_throughput)
# What sinter is compared with gets the compiler's best.
set_source_files_properties(baselines.cpp PROPERTIES COMPILE_OPTIONS
                            "-O3;-march=native;-ffp-contract=fast")
target_include_directories(bench_throughput PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bench_throughput PRIVATE meter Eigen3::Eigen)
