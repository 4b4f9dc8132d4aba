// How the examples check their own results.
#pragma once

#include <cstdint>
#include <cstdio>
#include <exception>
#include <sinter/engine.hpp>
#include <stdexcept>
#include <string>

namespace example {

inline void check(bool holds, const char* claim) {
  if (!holds) throw std::runtime_error(std::string("it is not true that ") + claim);
}

/// The kernels run since `sinter::reset_stats()`, compiled or interpreted.
inline uint64_t launches() {
  const sinter::Stats counts = sinter::stats();
  return counts.jit_launches + counts.interpreter_launches;
}

/// Calls `program`, and turns an exception into one line and an exit status.
template <class Program>
int run(Program program) {
  try {
    program();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}

}  // namespace example
