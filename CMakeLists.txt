cmake_minimum_required(VERSION 3.22)
project(sinter VERSION 0.1.0 LANGUAGES C CXX)

option(SINTER_WITH_JIT "Build the LLVM plugin that compiles kernels" ON)
option(SINTER_BUILD_TESTS "Build the test suite" OFF)
option(SINTER_BUILD_BENCH "Build the benchmarks" OFF)
option(SINTER_BUILD_EXAMPLES "Build the examples" OFF)
option(SINTER_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Components.cmake)

add_subdirectory(src)
if(SINTER_WITH_JIT)
  add_subdirectory(jit)
endif()
if(SINTER_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
