// Copies of a tensor in which a part, or all, has been replaced.
#include <sinter/factories.hpp>
#include <sinter/scatter.hpp>
#include <sinter/structure.hpp>

#include "rules/formats.hpp"
#include "tensor/compose.hpp"
#include "tensor/fills.hpp"
#include "tensor/geometry.hpp"

namespace sinter {
namespace {

// `source` has the rank of `x`.
Tensor with_slice(const char* op, const Tensor& x, const Tensor& source, int64_t dim,
                  const detail::Sliced& taken, int64_t step) {
  const auto [first, count] = taken;
  const Tensor part = source.to(x.dtype());
  const Tensor whole = step == 1 || count < 2
                           ? cat({x.slice(dim, 0, first), part, x.slice(dim, first + count)}, dim)
                           : index_copy(x, dim, arange(count) * step + first, part);
  return detail::in_layout(whole, rules::layout_like(op, graph::layout_of(op, x)), x.dtype());
}

void check_source(const char* op, const TensorLike& source, const IntList& sizes) {
  SINTER_CHECK(graph::layout_of(op, source).sizes == sizes, ShapeError,
               "{}: the source has sizes {}, but the part that it replaces has {}; use expand()",
               op, source.sizes(), sizes);
}

}  // namespace

Tensor select_scatter(TensorArg x, TensorArg source, int64_t dim, int64_t index) {
  const char* op = "select_scatter";
  IntList sizes = graph::layout_of(op, *x).sizes;
  const size_t along = detail::existing_dim(op, dim, sizes.size());
  const int64_t length = sizes[along], at = detail::wrap_index(op, index, length, dim);
  sizes.erase(along);
  check_source(op, *source, sizes);
  return detail::compose([&] {
    return with_slice(op, Tensor(std::move(x)), source->unsqueeze(dim), dim,
                      {op, length, at, at + 1, 1}, 1);
  });
}

Tensor slice_scatter(TensorArg x, TensorArg source, int64_t dim, std::optional<int64_t> start,
                     std::optional<int64_t> end, int64_t step) {
  const char* op = "slice_scatter";
  IntList sizes = graph::layout_of(op, *x).sizes;
  const size_t along = detail::existing_dim(op, dim, sizes.size());
  const detail::Sliced taken(op, sizes[along], start, end, step);
  sizes[along] = taken.count;
  check_source(op, *source, sizes);
  return detail::compose([&] {
    return with_slice(op, Tensor(std::move(x)), Tensor(std::move(source)), dim, taken, step);
  });
}

Tensor fill(TensorArg x, TensorOrScalar value) {
  const LayoutRef layout = rules::layout_like("fill", graph::layout_of("fill", *x));
  return detail::compose([&] {
    return graph::copy(detail::fill_element("fill", std::move(value), x->dtype()), layout,
                       x->dtype());
  });
}

}  // namespace sinter
