// The precompiled handlers. The sources in loops/ are compiled once for each instruction set.
#pragma once

#include <cstdint>

#include "interpreter/command.hpp"
#include "interpreter/lanes.hpp"
#include "interpreter/products.hpp"
#include "kernel/program.hpp"
#include "support/isa.hpp"

namespace sinter::interpreter {

/// Bit i is set if `in[i]` varies. With none set, the result does not vary either.
using Form = unsigned;

/// What a link of a chain makes of the value so far, t, and of its own operand, c.
enum class Link : uint8_t {
  Add,
  Subtract,
  SubtractFrom,  ///< c - t
  Multiply,
  Divide,
  DivideInto,  ///< c / t
  Min,
  MinAfter,  ///< Min(c, t)
  Max,
  MaxAfter,
  MinOrNan,
  MinOrNanAfter,
  MaxOrNan,
  MaxOrNanAfter,
  Least,  ///< Combine::Min
  Greatest,
  Square,
  Sqrt,
  Neg,
  Abs,
  RoundToBFloat16,
};

[[gnu::always_inline]] constexpr uint32_t link_code(Link link, bool operand_varies) {
  return 2 * static_cast<uint32_t>(link) + operand_varies;
}

/// Handlers that only move elements. Loads and stores have the address in `in[0]`, the stride
/// between lanes in `in[1]`, a load's predicate or a store's value in `in[2]`, offsets in `in[3]`,
/// and the cell with the stride between rows in `detail`.
enum class Move : uint8_t {
  Splat,  ///< `in[0]` into every lane
  Copy,   ///< the lanes of `in[0]`
  LoadOne,
  Load,          ///< the predicate does not vary
  MaskedLoad,    ///< it does
  LookUpRows,    ///< with offsets that vary only from row to row, and no predicate
  Gather,        ///< with varying offsets and no predicate
  MaskedGather,  ///< both vary
  StoreOne,
  Store,
  PlaceRows,  ///< with offsets that vary only from row to row
};

/// Handlers for the kAccumulators lanes in `out` (in `in[0]` for Fold), with the identity in
/// `in[1]`. Running is for a folded Loop: it combines row after row of `in[0]` into the state in
/// `in[1]`, which varies if `in[2]` is set, and puts each row's result in `out`. EachRow is for a
/// VectorLoop in one: it does all three steps for each row of `in[0]`, and gives `out` a lane for
/// each.
enum class Reduce : uint8_t { Reset, Accumulate, Fold, Running, EachRow };

struct Loops {
  /// Arithmetic rounds the count up to whole vectors of this size.
  int vector_bytes;
  /// An arithmetic primitive that `function` does not take. Null if the form has no loop of its
  /// own; the forms in which all operands vary, or none, always have one.
  Handler (*arithmetic)(kernel::Prim, kernel::Type result, kernel::Type operand, Form);
  /// Fma, FromHalf, ToHalf or Call, in any form, which goes in `detail`.
  Handler (*function)(const kernel::Instruction&);
  /// Takes the varying float `in[0]` through the links that the next `detail` commands hold. Each
  /// has its operand in `in[0]` and its link_code in `detail`.
  Handler (*chain)(kernel::Type);
  /// Runs a whole Loop on floats of this type; see actions.hpp.
  Handler (*tight_loop)(kernel::Type);
  /// Combine::Min or Max of two floats, which both vary or both do not.
  Handler (*extreme)(kernel::Combine, kernel::Type, Form);
  Handler (*reduce)(Reduce, kernel::Combine, kernel::Type);
  Handler (*move)(Move, int element_size);
  /// Combines `in[2]` into memory that is addressed as a Gather's, lane after lane. Unless `out` is
  /// set, there is only one value and no offset.
  Handler (*scatter)(kernel::Combine, kernel::Type);
  /// Between the lanes of 2 to 4 channels in `in`, and interleaved memory at `out`, whose
  /// stride between rows is in the cell `detail`.
  Handler (*channels)(bool store, int count, int element_size);
  /// The I64 positions from `in[0]` on, with strides as a Move has them.
  Handler ramp;
  void (*transpose)(int element_size, const void* from, int64_t from_stride, void* to,
                    int64_t to_stride, int64_t rows, int64_t columns);
  const ProductLoops* (*products)(DType sums, DType factor);
  const LaneLoops& (*lanes)(DType dtype);
};

const Loops& loops_for(Isa isa);

}  // namespace sinter::interpreter
