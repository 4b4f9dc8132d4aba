# The program that measures the math functions' errors, and the library that it shares with tests.

find_path(MPFR_INCLUDE_DIR mpfr.h)
find_library(MPFR_LIBRARY mpfr)
if(NOT MPFR_INCLUDE_DIR OR NOT MPFR_LIBRARY)
  message(STATUS "sinter: no MPFR (Debian: libmpfr-dev), so the math functions go unmeasured")
  return()
endif()

add_library(sinter_ulp STATIC complex_measure.cpp complex_subjects.cpp evaluate.cpp measure.cpp
            samples.cpp subjects.cpp)
sinter_compile_options(sinter_ulp)
target_include_directories(sinter_ulp PUBLIC ${PROJECT_SOURCE_DIR}/tools ${MPFR_INCLUDE_DIR})
target_link_libraries(sinter_ulp PUBLIC sinter_internal ${MPFR_LIBRARY})

find_package(CLI11 CONFIG QUIET)
if(CLI11_FOUND)
  add_executable(ulp main.cpp)
  sinter_compile_options(ulp)
  # Optimizing CLI11 takes long, and the measuring is in the library.
  target_compile_options(ulp PRIVATE -O0)
  target_link_libraries(ulp PRIVATE sinter_ulp CLI11::CLI11)
endif()
