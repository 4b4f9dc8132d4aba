// Plain loops in the host's vectors.
//
// A `loop` is a lambda. It should capture by value, so that the compiler can see that its stores
// change nothing that it has captured.
#pragma once

#include "support/isa.hpp"

namespace sinter::sorting {

#if defined(__x86_64__)

template <class Loop>
[[gnu::target("avx2"), gnu::flatten]] auto in_avx2(Loop loop) {
  return loop();
}

template <class Loop>
[[gnu::cold, gnu::noinline]] auto compactly(Loop loop) {
  return loop();
}

/// Runs in AVX2, or else in the vectors that every CPU has.
template <class Loop>
auto always_in_vectors(Loop loop) {
  return runs_on(Isa::X86V3, active_isa()) ? in_avx2(loop) : loop();
}

/// Runs in AVX2. The few CPUs without get scalar code, which keeps the library small.
template <class Loop>
auto in_vectors(Loop loop) {
  return runs_on(Isa::X86V3, active_isa()) ? in_avx2(loop) : compactly(loop);
}

#else

template <class Loop>
auto always_in_vectors(Loop loop) {
  return loop();
}

template <class Loop>
auto in_vectors(Loop loop) {
  return loop();
}

#endif

}  // namespace sinter::sorting
