// A matrix product in the order that the manual states, one term at a time.
#pragma once

#include <sinter/sinter.hpp>

namespace sinter::test {

/// Of two matrices that are both Float32, Float64 or Int64.
Tensor plain_product(const Tensor& a, const Tensor& b, bool deals_terms);

}  // namespace sinter::test
