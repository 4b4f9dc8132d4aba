# The `sinter` command.

find_package(CLI11 CONFIG QUIET)
if(NOT CLI11_FOUND)
  message(STATUS "sinter: no CLI11 (Debian: libcli11-dev), so no `sinter` command")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(sinter_cli ${sources})
add_executable(sinter::cli ALIAS sinter_cli)
sinter_compile_options(sinter_cli)
set_target_properties(sinter_cli PROPERTIES OUTPUT_NAME sinter EXPORT_NAME cli
                      INSTALL_RPATH $ORIGIN/${SINTER_BIN_TO_LIB}
                      SINTER_WITH_JIT ${SINTER_WITH_JIT} EXPORT_PROPERTIES SINTER_WITH_JIT)
# Optimizing CLI11 would take longer than the rest of the command takes to build.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

# Not sinter_internal, whose run path would lead an installed command back to the build's plugin.
add_library(sinter_cli_support STATIC)
get_property(components GLOBAL PROPERTY SINTER_COMPONENTS)
target_link_libraries(sinter_cli_support PUBLIC ${components})
target_link_libraries(sinter_cli PRIVATE sinter_cli_support CLI11::CLI11)
if(TARGET sinter_jit)
  add_dependencies(sinter_cli sinter_jit)
endif()

if(SINTER_INSTALL)
  install(TARGETS sinter_cli EXPORT sinterTargets)
endif()
