// From ops on dtypes to primitives on real types.
#pragma once

#include <span>

#include "kernel/builder.hpp"
#include "ops/ops.hpp"

namespace sinter::ops {

/// One element of some dtype. A Float16 or a BFloat16 is the F32 of the same value.
struct Element {
  kernel::Value re, im;  ///< `im` only if complex
};

/// The type of each part of an element in memory: U16 for the two half types.
kernel::Type stored_type(DType dtype);
/// The type of each part of an Element.
kernel::Type computed_type(DType dtype);

/// Between one part in memory and one part of an Element.
kernel::Value decode(kernel::Value stored, DType dtype);
kernel::Value encode(kernel::Value computed, DType dtype);

Element convert(Element x, DType from, DType to);

struct Expansion {
  Element result;  ///< rounded to the step's dtype
  /// Given if the step `can_fault`: a Bool that holds where an integer is divided by zero.
  kernel::Value fault;
};

/// `operands` have been converted to `code.takes`.
Expansion expand(const StepCode& code, std::span<const Element> operands);

}  // namespace sinter::ops
