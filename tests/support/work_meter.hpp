// Counts the instructions that kernels execute. The unit is one plain vector instruction.
#pragma once

#include <map>
#include <memory>

#include "interpreter/interpreter.hpp"
#include "kernel/call.hpp"
#include "kernel/program.hpp"

namespace sinter::test {

/// A vector loop makes one trip for this many elements.
inline constexpr int64_t kCountedLanes = 16;
/// A load or a store, a load from computed addresses, and a call of a kernel. Other instructions
/// count as `kernel::cost_of` says.
inline constexpr double kAccessWork = 2, kGatherWork = 16, kCallWork = 200;

double work_of(const kernel::Program& program, const kernel::Call& call);

/// While it lives, it counts every call of the interpreter. Only one may live at a time.
class WorkMeter {
 public:
  /// Thrown in place of the call that would take the work past the limit.
  struct Exhausted {};

  explicit WorkMeter(double limit);
  ~WorkMeter();
  WorkMeter(const WorkMeter&) = delete;

  double work() const { return work_; }

 private:
  struct Lowered {
    kernel::Program program;
    std::unique_ptr<interpreter::Routine> routine;
  };

  static uint64_t interpret(const kernel::Program& program, const kernel::Call& call);
  const interpreter::Routine& routine_for(const kernel::Program& program);

  double limit_, work_ = 0;
  std::map<const kernel::Program*, Lowered> lowered_;
};

}  // namespace sinter::test
