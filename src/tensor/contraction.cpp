#include "tensor/contraction.hpp"

#include "rules/promotion.hpp"
#include "support/check.hpp"
#include "tensor/compose.hpp"

namespace sinter::detail {

DType dtype_of_factors(const char* op, const TensorLike& a, const TensorLike& b) {
  SINTER_CHECK(a.dtype() == b.dtype(), TypeError,
               "{}: the factors are {} and {}; convert them to one dtype with to()", op, a.dtype(),
               b.dtype());
  SINTER_CHECK(a.dtype() != DType::Bool, TypeError,
               "{}: does not take Bool; convert with to(DType::Int32)", op);
  return a.dtype();
}

Tensor contract(const char*, Tensor a, Tensor b, uint64_t dims, LayoutRef layout, MatmulMode) {
  const DType wide = rules::widened_dtype(a.dtype());
  const Tensor products = a.to(wide) * b.to(wide);
  return graph::copy(graph::reduce(products, kernel::Combine::Sum, dims), std::move(layout), wide);
}

}  // namespace sinter::detail
