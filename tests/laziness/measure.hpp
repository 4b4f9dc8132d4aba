// What a program costs as it is written, and with eval() wherever it allows one.
#pragma once

#include <cmath>
#include <functional>

#include "support/backends.hpp"
#include "support/memory_meter.hpp"
#include "support/work_meter.hpp"

namespace sinter::test {

/// Work is counted on the interpreter and on one thread.
class Counted : public ::testing::Test {
 protected:
  void SetUp() override {
    set_backend(Backend::Interpreter);
    reset_stats();
  }
  void TearDown() override { set_backend(Backend::Auto); }

 private:
  ThreadLimit one_thread_{1};
};

inline Tensor data(const IntList& sizes) { return rand(sizes).eval(); }

inline double work_of(const std::function<void()>& program) {
  const WorkMeter meter(INFINITY);
  program();
  return meter.work();
}

inline int64_t peak_bytes_of(const std::function<void()>& program) {
  const MemoryMeter meter;
  program();
  return meter.peak_bytes();
}

inline int64_t bytes_allocated_by(const std::function<void()>& program) {
  const MemoryMeter meter;
  program();
  return meter.total_bytes();
}

inline uint64_t plans_of(const std::function<void()>& program) {
  reset_stats();
  program();
  return stats().plans_made;
}

/// The program passes its intermediate results through a Step, which evaluates them or does
/// nothing.
using Step = std::function<Tensor(Tensor)>;

inline double work_against_stepwise(const std::function<void(Step)>& program) {
  const double stepwise = work_of([&] { program([](const Tensor& t) { return t.eval(); }); });
  return work_of([&] { program(std::identity()); }) / stepwise;
}

}  // namespace sinter::test
