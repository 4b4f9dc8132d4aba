// How far apart vectors are.
#include <sinter/nn/layers.hpp>
#include <sinter/nn/losses.hpp>
#include <sinter/reductions.hpp>
#include <sinter/structure.hpp>

#include "nn/parameters.hpp"
#include "rules/broadcast.hpp"
#include "tensor/reduction.hpp"

namespace sinter::nn {
namespace {

using detail::compose;
using detail::widened;

IntList common_sizes(const char* op, const TensorLike& a, const TensorLike& b) {
  return rules::broadcast_sizes(op, graph::layout_of(op, a).sizes, graph::layout_of(op, b).sizes);
}

}  // namespace

Tensor cosine_similarity(TensorArg a, TensorArg b, int64_t dim, double eps) {
  const char* op = "cosine_similarity";
  const IntList sizes = common_sizes(op, *a, *b);
  detail::mask_of(op, dim, sizes.size());
  const DType dtype = result_type(a, b);
  SINTER_CHECK(is_floating_point(dtype), TypeError,
               "{}: needs a floating dtype, not {}; convert with to(DType::Float32)", op, dtype);
  const auto unit = [&](const Tensor& x) {
    return normalize(widened(x, dtype).expand(sizes), 2, dim, eps);
  };
  return compose(
      [&] { return sum(unit(Tensor(std::move(a))) * unit(Tensor(std::move(b))), dim).to(dtype); });
}

Tensor pairwise_distance(TensorArg a, TensorArg b, double p, double eps, bool keepdim) {
  common_sizes("pairwise_distance", *a, *b);
  return compose([&] { return norm(std::move(a) - std::move(b) + eps, p, -1, keepdim); });
}

Tensor pdist(TensorArg x, double p) {
  const char* op = "pdist";
  SINTER_CHECK(graph::layout_of(op, *x).rank() == 2, ShapeError,
               "{}: the input has sizes {}; it must be a matrix, or else use cdist()", op,
               x->sizes());
  const DType dtype = floating_dtype_of(op, *x);
  SINTER_CHECK(p >= 0, ValueError, "{}: the order is {}; it must be 0 or more", op, p);
  const int64_t count = x->size(0);
  const Tensor pairs = nonzero(triu(ones({count, count}, DType::Bool), 1));
  if (x->size(1) == 0) return graph::with_fault_of(zeros(pairs.size(0), dtype), {x});
  return compose([&] {
    const Tensor rows = widened(std::move(x));
    const auto side = [&](int64_t which) { return index_select(rows, 0, pairs.select(1, which)); };
    return norm(side(0) - side(1), p, 1).to(dtype);
  });
}

}  // namespace sinter::nn
