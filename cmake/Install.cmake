# Install rules. No installed file holds the prefix, so the tree can be moved.

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/sinter)

install(TARGETS sinter EXPORT sinterTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/sinter TYPE INCLUDE)

if(TARGET sinter_jit AND SINTER_PREBUILT_JIT)
  install(FILES ${SINTER_PREBUILT_JIT} TYPE LIB)
elseif(TARGET sinter_jit)
  install(TARGETS sinter_jit LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

install(EXPORT sinterTargets NAMESPACE sinter:: DESTINATION ${package_folder})
configure_package_config_file(cmake/sinterConfig.cmake.in sinterConfig.cmake
                              INSTALL_DESTINATION ${package_folder})
# A program keeps working with later releases once it is rebuilt.
write_basic_package_version_file(sinterConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/sinterConfig.cmake
              ${PROJECT_BINARY_DIR}/sinterConfigVersion.cmake DESTINATION ${package_folder})
file(GLOB bundle_scripts cmake/SinterBundle*)
install(FILES ${bundle_scripts} DESTINATION ${package_folder})

file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH pc_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(pc_static_libs "")
if(NOT SINTER_SHARED)
  set(pc_static_libs " -pthread -ldl")
  if(TBB_FOUND)
    string(APPEND pc_static_libs " -ltbb")
  endif()
endif()
configure_file(cmake/sinter.pc.in sinter.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/sinter.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
