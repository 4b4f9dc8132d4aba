// A matrix times its own transpose. Each element below the diagonal has the bits of its mirror
// image, so about half of them need only be copied.
#pragma once

#include "product/product.hpp"
#include "product/tiled.hpp"

namespace sinter::product {

/// Whether it is such a product, and large enough to gain.
bool is_symmetric(const Matrices& m, const Places& places);

/// Fills in the result, of which each strip of `width` columns has its rows down to the diagonal.
void mirror(const Matrices& m, int64_t element_bytes, int64_t width, char* out);

}  // namespace sinter::product
