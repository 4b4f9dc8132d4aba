# It times the random tester's long programs, so it is built only beside the tests.
if(NOT TARGET sinter_differential)
  return()
endif()
find_package(CLI11 REQUIRED)

add_executable(laziness EXCLUDE_FROM_ALL child.cpp main.cpp timing.cpp)
sinter_compile_options(laziness)
target_link_libraries(laziness PRIVATE sinter_differential CLI11::CLI11)
