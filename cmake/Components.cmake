# How the project's own code is compiled. None of it reaches a user's targets.

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Once installed, our files look for libraries beside themselves, and in folders outside the system's
# that they were linked with. That is how they find a conda environment's.
file(RELATIVE_PATH SINTER_BIN_TO_LIB ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
list(APPEND CMAKE_INSTALL_RPATH $ORIGIN)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# The library is tuned at -O2; -O3 only makes it larger. A parent project that names no build type
# would otherwise get an interpreter that is not optimized at all.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  string(PREPEND CMAKE_CXX_FLAGS "-O2 ")
endif()

if(SINTER_SANITIZE)
  add_compile_options(-fsanitize=${SINTER_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SINTER_SANITIZE})
endif()

# Warnings and floating-point rules for any target of ours.
function(sinter_compile_options target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-psabi -ffp-contract=off
                         -fno-math-errno $<$<BOOL:${SINTER_WERROR}>:-Werror>)
endfunction()

# Those of the library's objects.
function(sinter_library_options target)
  sinter_compile_options(${target})
  target_compile_options(${target} PRIVATE -fno-semantic-interposition -ffunction-sections)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
                        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

if(SINTER_BUILD_TESTS)
  include(${CMAKE_CURRENT_LIST_DIR}/Precompiled.cmake)
  sinter_header_set(library_headers)
  sinter_library_options(library_headers)
endif()

# sinter_component(NAME [SUBFOLDER...]) makes the object library sinter_NAME from the sources in this
# folder and in those.
function(sinter_component name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp ${patterns})
  add_library(sinter_${name} OBJECT ${sources})
  sinter_library_options(sinter_${name})
  if(TARGET library_headers)
    target_precompile_headers(sinter_${name} REUSE_FROM library_headers)
  endif()
  target_include_directories(sinter_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include
                                                   ${PROJECT_SOURCE_DIR}/src)
  set_property(GLOBAL APPEND PROPERTY SINTER_COMPONENTS sinter_${name})
endfunction()

# Adds each folder below this one that has a CMakeLists.txt.
function(sinter_add_subfolders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list ${lists})
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
