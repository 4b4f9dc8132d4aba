// Hands out cells, and the block-sized registers that some of them point to.
#pragma once

#include <cstdint>
#include <vector>

#include "interpreter/code.hpp"

namespace sinter::interpreter {

class Registers {
 public:
  explicit Registers(Code& code) : code_(code) {}

  Cell new_cell(uint64_t bits = 0);

  /// A register for elements of `size` bytes that no instruction from `from` on reads, to be kept
  /// up to the instruction `until`.
  Cell take(int size, kernel::Id from, kernel::Id until);
  /// Room for kAccumulators elements, until the layout.
  Cell take_accumulators();
  void release_all();

  /// Ends a VectorLoop, or a folded Loop outside one, by placing its registers. Returns the lanes
  /// of a block.
  int64_t lay_out(uint64_t fewest_lanes);

 private:
  struct Register {
    Cell cell;
    int size;
    kernel::Id until;
  };

  void place(Cell cell, size_t offset);

  Code& code_;
  std::vector<Register> registers_;
  std::vector<Cell> accumulators_;
};

}  // namespace sinter::interpreter
