# Only headers are needed, and they serve any target, so a cross build may take the host's.
find_path(SINTER_JSON_INCLUDE_DIR nlohmann/json.hpp NO_CMAKE_FIND_ROOT_PATH)
if(NOT SINTER_JSON_INCLUDE_DIR)
  message(FATAL_ERROR "sinter needs nlohmann/json.hpp (Debian: nlohmann-json3-dev)")
endif()

# Each folder depends only on folders that come before it.
foreach(folder support os profile kernel math interpreter native runtime rules ops problem product
        procedure sort loops fuse graph tensor nn linalg fft io)
  add_subdirectory(${folder})
endforeach()

# sinter_optimize_for_size(FOLDER PATTERN... [EXCEPT FILE...])
function(sinter_optimize_for_size folder)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" EXCEPT)
  list(TRANSFORM given_UNPARSED_ARGUMENTS PREPEND ${folder}/ OUTPUT_VARIABLE patterns)
  list(TRANSFORM given_EXCEPT PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/)
  file(GLOB sources ${patterns})
  list(REMOVE_ITEM sources "" ${given_EXCEPT})
  set_source_files_properties(${sources} DIRECTORY ${folder} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  set_property(SOURCE ${sources} DIRECTORY ${folder} APPEND PROPERTY COMPILE_OPTIONS
               $<$<CONFIG:Release>:-Os>)
endfunction()

# These handle text or files, expand rare ops, or only call other code. Optimizing them for size
# keeps the library small.
sinter_optimize_for_size(os *.cpp)
sinter_optimize_for_size(profile table.cpp trace.cpp whole_process.cpp)
sinter_optimize_for_size(native *.cpp EXCEPT kernel.cpp key.cpp process.cpp registry.cpp tiers.cpp)
sinter_optimize_for_size(ops complex*.cpp expand.cpp special.cpp)
sinter_optimize_for_size(kernel serialize.cpp verify.cpp)
sinter_optimize_for_size(problem resize.cpp serialize.cpp symbolic_layout.cpp text.cpp verify*.cpp)
sinter_optimize_for_size(product blas/library.cpp blas/turn.cpp text.cpp)
sinter_optimize_for_size(loops text.cpp)
sinter_optimize_for_size(fuse cell*.cpp describe.cpp misses.cpp recording.cpp replay.cpp
                         sequences.cpp size_classes.cpp)
sinter_optimize_for_size(procedure lapack.cpp)
sinter_optimize_for_size(tensor broadcasts.cpp counting.cpp diagonals.cpp distances.cpp einsum*.cpp
                         extreme_places.cpp index_put.cpp norms.cpp quantiles.cpp random.cpp
                         reinterpret.cpp repeats.cpp replacements.cpp running.cpp sampling.cpp
                         scan.cpp scatter.cpp sets.cpp shared_scatter.cpp statistics.cpp
                         tensor_products.cpp updates.cpp with_dtype.cpp)
sinter_optimize_for_size(nn *.cpp EXCEPT filters.cpp)
sinter_optimize_for_size(linalg *.cpp)
sinter_optimize_for_size(fft *.cpp)
sinter_optimize_for_size(io *.cpp EXCEPT accessor.cpp dlpack.cpp float8.cpp stored.cpp)

get_property(components GLOBAL PROPERTY SINTER_COMPONENTS)

if(SINTER_SHARED)
  add_library(sinter SHARED)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  # Before 1.0, each minor version may change the ABI.
  set_target_properties(sinter PROPERTIES VERSION ${PROJECT_VERSION} LINK_DEPENDS ${exports}
                        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  # nodelete: threads that outlive a dlclose still run the destructors of our per-thread state.
  target_link_options(sinter PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete
                      LINKER:--gc-sections LINKER:--version-script=${exports})
else()
  add_library(sinter STATIC)
endif()
add_library(sinter::sinter ALIAS sinter)
foreach(component ${components})
  target_link_libraries(sinter PRIVATE $<BUILD_INTERFACE:${component}>)
endforeach()
target_link_libraries(sinter PRIVATE Threads::Threads ${CMAKE_DL_LIBS}
                      $<$<BOOL:${TBB_FOUND}>:TBB::tbb>)
target_compile_features(sinter PUBLIC cxx_std_20)
target_include_directories(sinter PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
if(NOT PROJECT_IS_TOP_LEVEL)
  # As for an installed package, the parent's warning flags do not apply to our headers.
  target_include_directories(sinter SYSTEM INTERFACE
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endif()

# The same objects with their internals in reach, for tests and tools.
add_library(sinter_internal STATIC EXCLUDE_FROM_ALL)
target_link_libraries(sinter_internal PUBLIC ${components})
