sinter_component(runtime)

# ThreadSanitizer cannot see how a prebuilt oneTBB synchronizes.
if(TBB_FOUND AND NOT SINTER_SANITIZE MATCHES thread)
  target_link_libraries(sinter_runtime PRIVATE TBB::tbb)
  set_source_files_properties(threads.cpp PROPERTIES COMPILE_DEFINITIONS SINTER_HAVE_TBB)
else()
  message(STATUS "sinter: without oneTBB, each large kernel starts threads of its own")
endif()
