// The product of elements.
#include <sinter/reductions.hpp>

#include "rules/dims.hpp"
#include "tensor/complex_products.hpp"
#include "tensor/reduction.hpp"

namespace sinter {
namespace {

using detail::compose;
using detail::Reduction;
using detail::widened;
using kernel::Combine;

// So many factors cannot leave the range of Float64 and come back, in whatever order.
int64_t safe_factors(DType dtype) {
  if (dtype == DType::Float16) return 64;
  return dtype == DType::Float64 ? 2 : 8;
}

// Lanes and threads group the factors their own way, and a group may overflow or underflow although
// the whole does not. A sum of logarithms has no such trouble but is less exact, so it checks the
// product, and stands in for it only where the two disagree.
Tensor float_product(const Reduction& over, TensorArg factors) {
  const Tensor x = widened(std::move(factors), DType::Float64);
  Tensor product = over.combine(x, Combine::Product);
  if (over.count() <= safe_factors(over.dtype())) return product;
  const Tensor exponent = over.sum(log2(abs(x)));
  const Tensor sign = over.combine(copysign(1, x), Combine::Product);
  return where(abs(log2(abs(product)) - exponent) < 0x1p-30, product, sign * exp2(exponent));
}

Tensor complex_product(const Tensor& x, std::optional<int64_t> dim) {
  if (!dim || x.dim() == 0) return complex_product(x.reshape(-1), 0);
  return detail::complex_products("prod", x, rules::wrap_dim("prod", *dim, x.dim()),
                                  detail::Products::Last);
}

}  // namespace

Tensor prod(TensorArg x, std::optional<int64_t> dim, bool keepdim) {
  const detail::Reduction over("prod", *x, detail::one_or_all(dim), keepdim);
  const DType dtype = detail::total_dtype(over.dtype());
  return compose([&] {
    if (is_floating_point(dtype)) return over.result(float_product(over, std::move(x)), dtype);
    if (is_complex(dtype) && over.count() > 0)
      return over.result(complex_product(widened(std::move(x)), dim), dtype);
    return over.result(over.combine(widened(std::move(x), dtype), Combine::Product), dtype);
  });
}

}  // namespace sinter
