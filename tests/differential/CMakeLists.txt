find_package(CLI11 REQUIRED)

add_library(sinter_differential STATIC EXCLUDE_FROM_ALL draft.cpp elements.cpp generator.cpp
            machine.cpp networks.cpp plain_scatter.cpp recurrence.cpp scans.cpp scatters.cpp
            script.cpp statements.cpp tester.cpp variables.cpp
            long/comparison.cpp long/formulas.cpp long/layers.cpp long/routines.cpp long/runner.cpp
            long/shrink.cpp long/writer.cpp)
sinter_compile_options(sinter_differential)
target_link_libraries(sinter_differential PUBLIC sinter_test_support)
# Little time is spent in these, and optimizing them would take long.
set_source_files_properties(networks.cpp scans.cpp scatters.cpp statements.cpp main.cpp
                            long/layers.cpp long/routines.cpp PROPERTIES COMPILE_OPTIONS -O0)

sinter_test(differential sinter_differential)

add_executable(differential EXCLUDE_FROM_ALL main.cpp)
sinter_compile_options(differential)
target_link_libraries(differential PRIVATE sinter_differential CLI11::CLI11)
