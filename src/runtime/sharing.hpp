// Threads for work that is no sweep.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "runtime/float_mode.hpp"
#include "runtime/threads.hpp"
#include "support/tuning.hpp"

namespace sinter::runtime {

/// Calls `work(first, end)` on up to `threads` even shares of the items from 0 to `count`.
template <class Work>
void share_out(int64_t count, int threads, Work work) {
  const int64_t shares = std::clamp<int64_t>(count, 1, threads);
  const auto start = [&](int64_t share) {
    return count / shares * share + std::min(share, count % shares);
  };
  auto run_share = [&](int share) {
    const StandardFloatMode mode;
    work(start(share), start(share + 1));
  };
  if (shares == 1) return run_share(0);
  run_workers(
      static_cast<int>(shares),
      [](void* callee, int share) { (*static_cast<decltype(run_share)*>(callee))(share); },
      &run_share);
}

/// For items whose threads each need scratch. Calls `work(for_each_item)` on up to `threads`
/// threads, where `for_each_item(visit)` calls `visit(item)` for as long as items are left.
template <class Work>
void take_turns(int64_t count, int threads, Work work) {
  const int64_t workers = std::min<int64_t>(count, threads),
                step = std::max<int64_t>(count / (workers * tuning::kTilesPerThread), 1);
  std::atomic<int64_t> next = 0;
  share_out(workers, threads, [&](int64_t, int64_t) {
    work([&](auto visit) {
      const auto take = [&] { return next.fetch_add(step, std::memory_order_relaxed); };
      if (workers == 1) {
        for (int64_t item = 0; item < count; ++item) visit(item);
        return;
      }
      for (int64_t first = take(); first < count; first = take())
        for (int64_t item = first; item < std::min(first + step, count); ++item) visit(item);
    });
  });
}

}  // namespace sinter::runtime
