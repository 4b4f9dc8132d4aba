// Events one by one, in Chrome's trace-event format, which Perfetto reads.
#pragma once

#include <set>
#include <vector>

#include "os/output.hpp"
#include "profile/event.hpp"

namespace sinter::profile {

class Trace {
 public:
  /// Later events are only counted.
  static constexpr size_t kMaxEvents = 250'000;

  /// On the thread that did the work.
  void add(const Event& event);
  bool empty() const { return slices_.empty(); }
  uint64_t dropped() const { return dropped_; }
  void write_json(os::Output& output) const;

 private:
  struct Slice {
    const Label* label;
    int thread;
    Clock::duration start, duration;
  };

  std::set<Label> labels_;
  std::vector<Slice> slices_;
  uint64_t dropped_ = 0;
  Clock::time_point start_ = Clock::now();
};

}  // namespace sinter::profile
