sinter_component(native)

find_path(SINTER_XXHASH_INCLUDE_DIR xxhash.h)
if(NOT SINTER_XXHASH_INCLUDE_DIR)
  message(FATAL_ERROR "sinter needs xxhash.h (Debian: libxxhash-dev)")
endif()
target_include_directories(sinter_native SYSTEM PRIVATE ${SINTER_XXHASH_INCLUDE_DIR})

set_property(SOURCE compiler.cpp PROPERTY COMPILE_DEFINITIONS
             SINTER_WITH_JIT=$<BOOL:${SINTER_WITH_JIT}> SINTER_BIN_TO_LIB="${SINTER_BIN_TO_LIB}"
             SINTER_INSTALL_LIBDIR="${CMAKE_INSTALL_FULL_LIBDIR}")

# Cache entries carry a hash of the code generator's sources, so that a build never runs code that
# another one left, whether or not kGeneratorVersion was raised in between.
file(GLOB_RECURSE generator_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/jit/*pp
     ${PROJECT_SOURCE_DIR}/src/math/*pp ${PROJECT_SOURCE_DIR}/src/kernel/*pp
     ${PROJECT_SOURCE_DIR}/src/kernel/*.def ${PROJECT_SOURCE_DIR}/src/support/tuning.hpp)
set(script ${CMAKE_CURRENT_SOURCE_DIR}/BuildId.cmake)
add_custom_command(OUTPUT build_id.cpp DEPENDS ${generator_sources} ${script} VERBATIM
                   COMMAND ${CMAKE_COMMAND} "-DSOURCES=${generator_sources}"
                           -DRELEASE=${PROJECT_VERSION} -P ${script})
target_sources(sinter_native PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/build_id.cpp)
