// Threads for the plain loops of the ops that are not kernels.
#pragma once

#include <algorithm>
#include <cstdint>

#include "runtime/float_mode.hpp"
#include "runtime/threads.hpp"

namespace sinter::detail {

/// Calls `work(first, end)` on up to `threads` even shares of the items from 0 to `count`.
template <class Work>
void share_out(int64_t count, int threads, Work work) {
  const int64_t shares = std::clamp<int64_t>(count, 1, threads);
  const auto start = [&](int64_t share) {
    return count / shares * share + std::min(share, count % shares);
  };
  auto run_share = [&](int share) {
    const runtime::StandardFloatMode mode;
    work(start(share), start(share + 1));
  };
  if (shares == 1) return run_share(0);
  runtime::run_workers(
      static_cast<int>(shares),
      [](void* callee, int share) { (*static_cast<decltype(run_share)*>(callee))(share); },
      &run_share);
}

}  // namespace sinter::detail
