// What the interpreter executes: a list of commands, each a precompiled handler and its operands.
#pragma once

#include <cstdint>

namespace sinter::interpreter {

/// The number of a 64-bit word in the frame. A value that varies is the address of its lanes there;
/// any other is its own bits, of which only the low ones count.
using Cell = uint32_t;

struct Code;
struct Command;

/// The state of one run.
struct Frame {
  uint64_t* cells;
  int64_t count;  ///< the lanes of the current block
  /// In a folded Loop those are this many rows of `lanes` each, whose counters are `row_step`
  /// apart.
  int64_t rows = 1, lanes = 0, row_step = 0;
  const Code* code;
  uint64_t hints;
  uint64_t faults;
  int64_t* fault_values;
};

/// Carries a command out, and returns the next.
using Handler = const Command* (*)(const Command*, Frame&);

struct Command {
  Handler run = nullptr;
  Cell out = 0;
  Cell in[4] = {};
  uint32_t detail = 0;
};

/// Arithmetic has no tail: it rounds the count up until its narrowest type fills this many bytes at
/// most. Registers have room for that and for kSpareLanes more, and an operand's memory is used in
/// place only by blocks that need no rounding.
inline constexpr int kWidestVector = 64;
/// The rows of a folded Loop start at any lane, and the last may be read or written beyond its end.
inline constexpr int kSpareLanes = 64;

}  // namespace sinter::interpreter
