// The numbers of problem/product_order.hpp that the precompiled loops are built on.
#pragma once

#include <cstdint>

namespace sinter::kernel {

/// The most terms that a chain of `fma`s takes in.
inline constexpr int64_t kTermsOfAChain = 256;
/// The bytes of the chains to which a dot product deals its terms.
inline constexpr int64_t kDotBytes = 64;

}  // namespace sinter::kernel
