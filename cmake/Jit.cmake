# The plugin libsinter_jit.so, which the library loads when it first compiles a kernel.

if(NOT SINTER_WITH_JIT)
  return()
endif()

if(SINTER_PREBUILT_JIT)
  set(plugin ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libsinter_jit.so)
  add_custom_command(OUTPUT ${plugin} DEPENDS ${SINTER_PREBUILT_JIT}
                     COMMAND ${CMAKE_COMMAND} -E copy ${SINTER_PREBUILT_JIT} ${plugin})
  add_custom_target(sinter_jit DEPENDS ${plugin})
  set(plugin_folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
else()
  add_subdirectory(jit)
  set(plugin_folder $<TARGET_FILE_DIR:sinter_jit>)
endif()

if(NOT TARGET sinter_jit)
  return()
endif()

# Nothing links to the plugin, so only this builds it for a parent project.
add_dependencies(sinter sinter_jit)
add_dependencies(sinter_internal sinter_jit)

# A program that holds the static library has no libsinter.so to find the plugin beside.
target_link_options(sinter_internal INTERFACE LINKER:-rpath,${plugin_folder})
if(NOT SINTER_SHARED)
  target_link_options(sinter INTERFACE $<BUILD_INTERFACE:LINKER:-rpath,${plugin_folder}>
                      $<INSTALL_INTERFACE:LINKER:-rpath,$<TARGET_FILE_DIR:sinter::sinter>>)
endif()
