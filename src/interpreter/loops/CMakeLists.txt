# Compiles this folder for one instruction set, into the namespace of that name.
function(sinter_loops level)
  sinter_component(loops_${level})
  set_target_properties(sinter_loops_${level} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
  target_compile_definitions(sinter_loops_${level} PRIVATE SINTER_LEVEL=${level})
  # The loops rely on the vectorizer, in every build type. Link-time optimization could move their
  # code to where another level's is expected.
  target_compile_options(sinter_loops_${level} PRIVATE -O2 -fno-trapping-math -fno-lto ${ARGN})
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    target_compile_options(sinter_loops_${level} PRIVATE -ftree-vectorize -fvect-cost-model=dynamic
                           --param=vect-epilogues-nomask=0 -falign-loops=32
                           -fno-tree-loop-distribute-patterns)
  else()
    target_compile_options(sinter_loops_${level} PRIVATE -Wno-pass-failed)
  endif()
endfunction()

sinter_loops(portable)
if(SINTER_SANITIZE)
  # Instrumented, each level takes over a minute to compile, most of it for the math functions.
  set_property(SOURCE ../interpreter.cpp TARGET_DIRECTORY sinter_interpreter
               PROPERTY COMPILE_DEFINITIONS SINTER_PORTABLE_LOOPS_ONLY)
  set_property(SOURCE functions.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=all)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  sinter_loops(x86_v3 -march=x86-64-v3)
  sinter_loops(x86_v4 -march=x86-64-v4 -mprefer-vector-width=512)
endif()
