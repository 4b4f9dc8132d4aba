// Kernels cannot accumulate complex products, so a plain loop does, in order.
#pragma once

#include <sinter/tensor.hpp>

namespace sinter::detail {

enum class Products { Running, Last };

/// The products of the complex `x` along `dim`, which is not empty. It evaluates `x`. The result is
/// row-major, and if it holds only the last products, `dim` has size 1.
Tensor complex_products(const char* op, const Tensor& x, size_t dim, Products kept);

}  // namespace sinter::detail
