# The peers are built by programs.py, against libraries that only the race installs.
add_executable(race_sinter sinter.cpp)
sinter_compile_options(race_sinter)
target_link_libraries(race_sinter PRIVATE workloads)
