sinter_test(graph sinter)

# Calls from inside the user's own parallel loops.
if(TBB_FOUND AND NOT SINTER_SANITIZE MATCHES thread)
  target_link_libraries(test_graph PRIVATE TBB::tbb)
  set_source_files_properties(threads_test.cpp PROPERTIES COMPILE_DEFINITIONS SINTER_HAVE_TBB)
endif()
find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND AND NOT SINTER_SANITIZE)
  target_link_libraries(test_graph PRIVATE OpenMP::OpenMP_CXX)
  set_target_properties(test_graph PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endif()
