# The examples of an earlier release, in the folder EXAMPLES, against an installed sinter.
cmake_minimum_required(VERSION 3.22)
project(released LANGUAGES C CXX)

find_package(sinter 0.1 CONFIG REQUIRED)
enable_testing()

# What the examples took from the project around them.
set(SINTER_WITH_JIT ${sinter_WITH_JIT})
function(sinter_compile_options target)
  target_compile_options(${target} PRIVATE -O1 -ffp-contract=off)
endfunction()
function(sinter_add_subfolders)
  file(GLOB lists */CMakeLists.txt)
  foreach(list ${lists})
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

add_subdirectory(${EXAMPLES} examples)
