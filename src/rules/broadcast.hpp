// The sizes and strides of an elementwise result.
#pragma once

#include <span>

#include "rules/layout.hpp"

namespace sinter::rules {

/// Throws, naming `op`, if the two do not broadcast.
IntList broadcast_sizes(const char* op, const IntList& a, const IntList& b);

/// Whether `sizes` can be expanded to exactly `target`.
bool broadcasts_to(const IntList& sizes, const IntList& target);

/// The layout that PyTorch's TensorIterator gives the result of an op on these operands: dense, in
/// the order of dimensions that their strides suggest, the first operand's first. A null operand is
/// a number.
LayoutRef elementwise_layout(const char* op, std::span<const Layout* const> operands);

}  // namespace sinter::rules
