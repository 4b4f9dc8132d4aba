// What a kernel reads from its kernel::Call, and the addresses that follow from that.
#pragma once

#include <map>

#include "jit/memory/memory.hpp"
#include "kernel/call.hpp"

namespace sinter::jit {

/// The 64-bit member of the Call at the offset `field`, as an I64.
Value call_field(Emitter& emitter, size_t field);
/// An entry of the array that such a member points to.
Value call_entry(Emitter& emitter, size_t field, int64_t index);

/// Follows the operands' positions through the loops.
class Operands {
 public:
  /// The operands with a length in `local_lengths` are put on the stack.
  Operands(Emitter& emitter, const IndexedProgram& program, const std::vector<int>& local_lengths);

  bool is_on_stack(int slot) const { return local_lengths_[slot] != 0; }

  /// `index` is the loop's counter; for a VectorLoop, that of the chunk's first lane.
  void enter_loop(Id loop, const Value& index);
  void leave_loop() { loops_.pop_back(); }
  /// Takes the outermost loop's place. The operands move on from row to row, so a call with one row
  /// does not even read their strides.
  void for_each_row(const Value& rows, const std::function<void(const Value&)>& body);

  /// `elements` and the optional scalar `offset` further on than the operand's position.
  Place place(int slot, int64_t elements, const Value& offset);
  Value position(int slot);
  /// The same for lane 0 alone; for an operand in memory, its address.
  Value first_lane(int slot);
  /// The operand's stride along the VectorLoop that is open, or else 0.
  kernel::Stride lane_stride(int slot) const;
  /// In bytes, or for a Position in units.
  const Value& byte_stride(int slot, int axis) const { return byte_strides_[slot][axis]; }

 private:
  struct OpenLoop {
    int axis;
    int lane_axis;
    Value index;
    std::map<std::pair<int, llvm::Value*>, Value> advanced;  // by slot and outer position
  };

  int lane_axis() const { return loops_.empty() ? kernel::kNoAxis : loops_.back().lane_axis; }
  Value local_element(int slot, const Value& offset) const;
  Value read_byte_stride(int slot, int axis) const;

  Emitter& emitter_;
  const IndexedProgram& program_;
  const std::vector<int>& local_lengths_;
  std::vector<Value> bases_;
  std::vector<std::vector<Value>> byte_strides_;
  std::vector<OpenLoop> loops_;
};

}  // namespace sinter::jit
