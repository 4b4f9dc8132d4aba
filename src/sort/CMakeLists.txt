sinter_component(sort)

# The loops rely on the vectorizer, which GCC holds back at -O2.
set_target_properties(sinter_sort PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_compile_options(sinter_sort PRIVATE -ftree-vectorize -fvect-cost-model=dynamic
                         --param=vect-epilogues-nomask=0)
else()
  target_compile_options(sinter_sort PRIVATE -Wno-pass-failed)
endif()
