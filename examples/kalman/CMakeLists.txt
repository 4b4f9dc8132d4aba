find_package(Eigen3 CONFIG QUIET)
if(NOT Eigen3_FOUND)
  return()
endif()

sinter_example(kalman kalman.cpp with_eigen.cpp)
target_link_libraries(example_kalman PRIVATE Eigen3::Eigen)
# The loop that it is timed beside gets all that the compiler has for this CPU.
if(NOT CMAKE_CROSSCOMPILING)
  set_property(SOURCE with_eigen.cpp PROPERTY COMPILE_OPTIONS -O3 -DNDEBUG -march=native
               -ffp-contract=fast -w)
endif()
add_test(NAME example_kalman COMMAND example_kalman)
set_tests_properties(example_kalman PROPERTIES ENVIRONMENT SINTER_CACHE_DIR=off)
