# The plugin that compiles kernels. It holds a private copy of LLVM and exports one symbol.

sinter_find_llvm()

# From an archive the linker takes only the objects that the plugin uses.
add_library(sinter_jit_support STATIC $<TARGET_OBJECTS:sinter_support>
                                      $<TARGET_OBJECTS:sinter_kernel>)
set_target_properties(sinter_jit_support PROPERTIES LINKER_LANGUAGE CXX)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(sinter_jit MODULE ${sources})
sinter_compile_options(sinter_jit)
target_include_directories(sinter_jit PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include
                                              ${PROJECT_SOURCE_DIR}/src)
target_include_directories(sinter_jit SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
set_target_properties(sinter_jit PROPERTIES CXX_VISIBILITY_PRESET hidden
                                            VISIBILITY_INLINES_HIDDEN ON)
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(sinter_jit PRIVATE -fno-rtti)
endif()
if(SINTER_SANITIZE)
  # LLVM's inline allocators would poison memory that its prebuilt half then uses.
  target_compile_options(sinter_jit PRIVATE -fno-sanitize=address)
endif()
# A kernel's compile time is spent inside LLVM, so optimizing the generator would only slow builds.
target_compile_options(sinter_jit PRIVATE -Og)

target_link_libraries(sinter_jit PRIVATE sinter_jit_support ${SINTER_LLVM_LIBRARIES})
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(sinter_jit PROPERTIES LINK_DEPENDS ${exports})
target_link_options(sinter_jit PRIVATE LINKER:--version-script=${exports} LINKER:--gc-sections
                    LINKER:--as-needed LINKER:-z,nodelete LINKER:--wrap=__cxa_atexit)

include(CheckLinkerFlag)
foreach(linker lld gold)
  check_linker_flag(CXX -fuse-ld=${linker} SINTER_HAS_${linker})
  if(SINTER_HAS_${linker})
    target_link_options(sinter_jit PRIVATE -fuse-ld=${linker})
    break()
  endif()
endforeach()
