#include <sinter/factories.hpp>
#include <sinter/nn/layers.hpp>

#include "nn/parameters.hpp"
#include "tensor/compose.hpp"

namespace sinter::nn {

Tensor dropout(TensorArg x, double p, bool training) {
  graph::layout_of("dropout", *x);
  SINTER_CHECK(p >= 0 && p <= 1, ValueError, "dropout: p is {}; it must be from 0 to 1", p);
  if (!training || p == 0) return Tensor(std::move(x));
  floating_dtype_of("dropout", *x);
  return detail::compose([&]() -> Tensor {
    const Tensor is_kept = rand_like(x, DType::Float32) >= p;
    return std::move(x) * is_kept * (p < 1 ? 1 / (1 - p) : 0);
  });
}

}  // namespace sinter::nn
