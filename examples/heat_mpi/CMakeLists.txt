set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_FOUND)
  message(STATUS "No MPI was found, so example_heat_mpi is left out")
  return()
endif()

sinter_example(heat_mpi heat_mpi.cpp)
target_link_libraries(example_heat_mpi PRIVATE MPI::MPI_CXX)

set(environment
    SINTER_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/kernels
    # Stay on this machine, and talk through shared memory.
    OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    # A container may run as root, forbid reading another process's memory, and have few cores.
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_btl_vader_single_copy_mechanism=none
    OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
    # Open MPI 5 has other names for two of those.
    PRTE_MCA_if_include=lo PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    # Open MPI does not free what it sets up.
    LSAN_OPTIONS=detect_leaks=0)
foreach(ranks 1 2 4)
  add_test(NAME example_heat_mpi_${ranks}
           COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                   $<TARGET_FILE:example_heat_mpi>)
  set_tests_properties(example_heat_mpi_${ranks} PROPERTIES ENVIRONMENT "${environment}"
                       PROCESSORS ${ranks} TIMEOUT 120)
endforeach()
