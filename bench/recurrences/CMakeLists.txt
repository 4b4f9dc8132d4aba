# The plain loops get the compiler's best, once with contraction into fma and once without.
foreach(contraction fast off)
  add_library(plain_loops_${contraction} OBJECT loops.cpp)
  sinter_compile_options(plain_loops_${contraction})
  target_compile_options(plain_loops_${contraction} PRIVATE -O3 -march=native
                         -ffp-contract=${contraction})
endforeach()
target_compile_definitions(plain_loops_fast PRIVATE LOOPS=kContracted)
target_compile_definitions(plain_loops_off PRIVATE LOOPS=kStrict)

add_executable(recurrences main.cpp scans.cpp)
sinter_compile_options(recurrences)
target_link_libraries(recurrences PRIVATE sinter::sinter plain_loops_fast plain_loops_off)
