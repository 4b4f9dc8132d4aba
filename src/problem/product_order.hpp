// The order in which a contraction adds its terms, which fixes the bits of a float product.
//
// Nothing here is tuning: tests/product/order_test.cpp pins the bits, and users rely on them.
//
// Terms are numbered in the row-major order of the summed dimensions. A *chain* starts at +0 and
// takes in up to kTermsOfAChain of them by `fma`. A *run* of terms is made of chains in one of the
// two ways of ProductOrder. The runs of a *chunk* are added in order, in the dtype of the sums, and
// the chunks in order in Float64. Threads share the work at chunks, so their number cannot matter.
#pragma once

#include <cstdint>

#include "kernel/chains.hpp"
#include "rules/layout.hpp"

namespace sinter::problem {

enum class ProductOrder : uint8_t {
  /// A run is one chain.
  Serial,
  /// A run deals its terms in turn to as many chains as fill kDotBytes: 16 of Float32, or 8 of
  /// Float64. Then chain i takes in chain i + 8, then i + 4, and so on down to 1.
  Dealt,
};

using kernel::kTermsOfAChain;
inline constexpr int64_t kTermsOfAChunk = 16384;

/// Dealt for a matrix whose rows of terms lie in memory, times a few vectors. The layouts are as
/// for Kind::Contract.
ProductOrder product_order(const Layout& left, const Layout& right, uint64_t dims);

}  // namespace sinter::problem
