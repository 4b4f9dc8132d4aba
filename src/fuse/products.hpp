// Contractions, which are either unrolled within a kernel's loops or run in register tiles.
#pragma once

#include "problem/shaped.hpp"
#include "product/product.hpp"

namespace sinter::fuse {

using problem::Shape;
using problem::Shaped;

/// Makes the contractions opaque that are better off in register tiles. Where one reads a mere copy
/// or conversion, it then reads the original.
void set_products_apart(Shaped& problem);

/// For an opaque contraction. `product` must stay where it is, as its numbers are put in again for
/// other sizes.
void write_product(const Shaped& problem, int node, product::Product& product);

/// In nanoseconds, if the node and its factors had these sizes and their own strides.
double product_time(const Shaped& problem, int node, const problem::Sizes& sizes);

}  // namespace sinter::fuse
