// Reads the equation of `einsum`.
#pragma once

#include <cstddef>
#include <sinter/ints.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sinter::detail {

/// An equation with its subscripts numbered. Each letter is an axis, and so is each dimension under
/// the ellipsis. The result's axes come first, in order, and the rest are summed.
struct EinsumEquation {
  /// Throws if the text is no equation for operands of these ranks.
  EinsumEquation(std::string_view text, const IntList& ranks);

  size_t axes() const { return labels_.size(); }
  /// An axis as the user knows it.
  std::string name(size_t axis) const;

  std::vector<IntList> operands;  ///< the axis of each dimension
  size_t result_rank = 0;

 private:
  IntList labels_;
};

}  // namespace sinter::detail
