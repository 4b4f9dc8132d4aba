sinter_test(host sinter_test_support)

# sinter_host_probe(NAME LIBRARY...) makes a program whose run path has ./private. The loader does
# not use such a path for what other libraries load.
function(sinter_host_probe name)
  add_executable(${name} probe.cpp)
  sinter_compile_options(${name})
  target_link_libraries(${name} PRIVATE ${ARGN} Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${name} PRIVATE LINKER:--enable-new-dtags)
  set_target_properties(${name} PROPERTIES BUILD_RPATH $ORIGIN/private)
  add_dependencies(test_host ${name})
endfunction()

sinter_host_probe(host_probe sinter)
target_compile_definitions(test_host PRIVATE PROBE="$<TARGET_FILE:host_probe>"
                           SANITIZERS="${SINTER_SANITIZE}" HAS_POOL=$<BOOL:${TBB_FOUND}>)
if(TARGET sinter_cli)
  add_dependencies(test_host sinter_cli)
  target_compile_definitions(test_host PRIVATE COMMAND="$<TARGET_FILE:sinter_cli>")
else()
  target_compile_definitions(test_host PRIVATE COMMAND="")
endif()

# A library that comes later on the line starts earlier, and GCC's OpenMP pins as it starts.
find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND AND NOT SINTER_SANITIZE)
  sinter_host_probe(host_probe_openmp sinter OpenMP::OpenMP_CXX)
  target_compile_definitions(test_host PRIVATE OPENMP_PROBE="$<TARGET_FILE:host_probe_openmp>")
endif()

add_library(host_other_blas MODULE other_blas.cpp)
sinter_compile_options(host_other_blas)
# A real one has no sanitizer, which would check the C++ types of its Fortran arguments.
target_compile_options(host_other_blas PRIVATE -fno-sanitize=all)
add_dependencies(test_host host_other_blas)
target_compile_definitions(test_host PRIVATE OTHER_BLAS="$<TARGET_FILE:host_other_blas>")
if(SINTER_WITH_BLAS)
  add_dependencies(test_host blas_mock)
  target_compile_definitions(test_host PRIVATE MOCK_OPENBLAS="$<TARGET_FILE:blas_mock>")
endif()
