// Overlapping the rows of a row program.
//
// Softmax and its like go over a row several times, and each time wait for a sum or a maximum that
// comes out of a long chain of shuffles and divisions. So each trip of the outermost loop runs
// every stage on another row, and one row's chain is worked off during the stages of its
// neighbours.
#pragma once

#include <functional>
#include <vector>

#include "jit/llvm/emitter.hpp"

namespace sinter::jit {

class Pipeline {
 public:
  /// Writes the instructions from `first` up to `end` for one row.
  using StageWriter = std::function<void(const Value& row, Id first, Id end)>;

  Pipeline(const Program& program, Id loop);

  /// Whether `loop` is the outermost one, and has stages that can overlap.
  bool is_possible() const { return starts_.size() > 2; }
  /// Takes the loop's place. `values` has one for each instruction.
  void emit(Emitter& emitter, std::vector<Value>& values, const StageWriter& write) const;

 private:
  int stage_count() const { return static_cast<int>(starts_.size()) - 1; }
  int stage_of(Id id) const;
  bool allow_for_shared_memory();
  Value rows_at_once(Emitter& emitter, const Value& rows) const;

  const Program& program_;
  Id loop_;
  std::vector<Id> starts_;  // of the stages, and then the loop's End
  bool last_stage_first_ = false;
};

}  // namespace sinter::jit
