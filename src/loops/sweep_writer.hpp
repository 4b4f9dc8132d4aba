// Turns indices into a program's operands and scalars, and notes what a launch must pass for them.
#pragma once

#include <map>
#include <vector>

#include "kernel/builder.hpp"
#include "loops/tree.hpp"
#include "runtime/launch.hpp"

namespace sinter::loops {

class SweepWriter {
 public:
  explicit SweepWriter(const Tree& tree);

  kernel::Builder& builder() { return builder_; }
  /// The program's number for an axis of the nest.
  int slot_of(int axis) const { return slots_[axis]; }

  /// A size or a stride, which the program takes as a scalar.
  kernel::Value size(Size value);
  /// The same for the factor of a computed variable, which all indices that have it share.
  kernel::Value factor(const Linear::Part& part);
  kernel::Value number(kernel::Type type, int argument);

  struct Place {
    int slot, channel;
    kernel::Value offset{};  ///< only an input may have one
  };
  /// These leave out the computed variables of an index. `part` is 1 for an imaginary part.
  Place input(int load, int part);
  Place output(int place, int part);
  int position(const Linear& index, int argument = 0);
  /// The operand and the scalar of a Within, which equal tests share.
  std::pair<int, kernel::Value> test(const Term& within);
  /// A new operand for one part of the buffer's elements.
  int buffer(const Buffer& buffer);

  /// `sweep` must stay where it is, as its numbers are put in again for other sizes. With
  /// `faults_only`, it writes nothing.
  void finish(runtime::Sweep& sweep, bool faults_only) const;

 private:
  using Role = kernel::Operand::Role;

  struct Memory {
    Role role;
    kernel::Type type;
    int argument;
    Linear index;  // in parts, so twice a complex element's
    auto operator<=>(const Memory&) const = default;
  };

  struct Binding {
    int argument;
    Size addend;
  };

  static Memory memory_of(Role role, DType dtype, int argument, const Linear& index, int part);
  int64_t channels_of(const Memory& memory) const;
  const Memory* window_of(const Memory& memory) const;
  Place place_of(const Memory& memory);
  Place place_of(const Memory& memory, int access);
  int add_operand(const Memory& memory, const StagedAccess* staged = nullptr);

  const Tree& tree_;
  const Nest& nest_;
  const Schedule& schedule_;
  std::vector<int> axes_, slots_;
  Axes vector_axes_;
  kernel::Builder builder_;
  std::vector<Memory> accesses_;  // sorted
  std::map<Memory, int> known_, known_staged_;
  std::map<int, kernel::Value> numbers_;
  std::map<Linear::Part, kernel::Value> factors_;
  std::map<Memory, kernel::Value> offsets_;
  std::map<std::pair<Linear, Size>, std::pair<int, kernel::Value>> tests_;
  // These are as in runtime::Sweep.
  List<Binding> bases_, scalars_;
  List<Size> strides_, outer_strides_;
  List<runtime::StagedOperand> staged_;
  List<size_t> in_scratch_;
  Size buffer_bytes_;
};

}  // namespace sinter::loops
