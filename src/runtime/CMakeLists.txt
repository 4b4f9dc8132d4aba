sinter_component(runtime)

find_package(TBB CONFIG QUIET)
if(TBB_FOUND)
  target_link_libraries(sinter_runtime PRIVATE TBB::tbb)
  set_source_files_properties(threads.cpp PROPERTIES COMPILE_DEFINITIONS SINTER_HAVE_TBB)
else()
  message(STATUS "sinter: oneTBB was not found, so kernels run on one thread")
endif()
