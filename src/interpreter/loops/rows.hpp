// Where the lanes of a block lie in an operand's memory.
#pragma once

#include "interpreter/loops/level.hpp"

namespace sinter::interpreter::SINTER_LEVEL {

/// There is one row, except in a folded Loop. Strides count elements.
struct Rows {
  int64_t count, lanes, stride;
  uint64_t row_stride;

  static Rows of(int64_t stride, Cell row_stride, const Frame& frame) {
    if (frame.rows == 1) return {1, frame.count, stride, 0};
    return {frame.rows, frame.lanes, stride, frame.cells[row_stride] * frame.row_step};
  }
  /// For a command that has the strides where a Move has them.
  static Rows of(const Command& command, const Frame& frame) {
    return of(value_in<int64_t>(frame, command.in[1]), command.detail, frame);
  }

  /// As one row, if each goes on where the one before ends.
  Rows joined_at_its_stride() const {
    const bool goes_on = row_stride == static_cast<uint64_t>(stride) * lanes;
    return goes_on ? Rows{1, count * lanes, stride, 0} : *this;
  }
  /// The same, and rows of one lane always do.
  Rows joined() const {
    return lanes == 1 && count > 1 ? Rows{1, count, static_cast<int64_t>(row_stride), 0}
                                   : joined_at_its_stride();
  }

  /// Calls `visit(first, start)` with each row's first lane in the block, and its place in memory.
  template <class Visit>
  [[gnu::always_inline]] void for_each(Visit visit) const {
    const Rows own = *this;
    for (int64_t row = 0; row < own.count; ++row) visit(row * own.lanes, row * own.row_stride);
  }
};

}  // namespace sinter::interpreter::SINTER_LEVEL
