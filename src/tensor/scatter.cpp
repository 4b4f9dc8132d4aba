// The scatters along one dimension. Each checks its arguments and describes its Updates, which
// serve both the function and the method that works in place.
#include <sinter/scatter.hpp>

#include "rules/dims.hpp"
#include "rules/formats.hpp"
#include "rules/promotion.hpp"
#include "support/check.hpp"
#include "tensor/compose.hpp"
#include "tensor/fills.hpp"
#include "tensor/updates.hpp"

namespace sinter {
namespace {

using detail::at_least_1d;
using detail::Updates;

// A tensor and one of its dimensions, as the destination of `op`.
struct Along {
  Along(const char* op_name, const TensorLike& x, int64_t given)
      : op(op_name),
        sizes(graph::layout_of(op, x).sizes),
        dtype(x.dtype()),
        dim(rules::wrap_dim(op, given, sizes.size())),
        is_scalar(sizes.empty()) {
    if (is_scalar) sizes.push_back(1);
  }

  Updates updates(Tensor index, Tensor values) const {
    return {op, std::move(values), detail::coordinates_along(sizes.size(), dim, std::move(index))};
  }

  const char* op;
  IntList sizes;  // at least one
  DType dtype;
  size_t dim;
  bool is_scalar;
};

// An index for each element: scatter, scatter_add and scatter_reduce.

void check_element_index(const Along& to, const Tensor& index) {
  detail::check_index_dtype(to.op, index);
  SINTER_CHECK(detail::fits_within(index.sizes(), to.sizes, to.dim), ShapeError,
               "{}: the index has sizes {} and the destination {}; it needs as many dimensions, "
               "and may be larger only along dimension {}",
               to.op, index.sizes(), to.sizes, to.dim);
}

// The part of `source` that `index` has places for.
Tensor corner_of(const char* op, const Tensor& source, const IntList& sizes) {
  SINTER_CHECK(detail::fits_within(sizes, source.sizes()), ShapeError,
               "{}: the index has sizes {} and the source {}; the source needs as many dimensions, "
               "and none may be smaller",
               op, sizes, source.sizes());
  if (sizes == source.sizes()) return source;
  return graph::view_of(source, *make_layout(op, sizes, source.strides()), source.storage_offset(),
                        source.dtype());
}

Updates by_element(const Along& to, TensorArg given, TensorOrScalar source) {
  graph::layout_of(to.op, *given);
  const bool is_number = source.is_number();
  if (!is_number) detail::check_same_dtype(to.op, *source, to.dtype);
  const Tensor values = is_number ? detail::fill_element(to.op, std::move(source), to.dtype)
                                  : at_least_1d(std::move(source));
  const Tensor index = at_least_1d(std::move(given));
  // As in PyTorch, an index with no elements may have any dtype and any sizes.
  if (index.numel() == 0) return to.updates(index, values.unsqueeze(0).narrow(0, 0, 0));
  check_element_index(to, index);
  const IntList sizes = index.sizes();
  return to.updates(index, is_number ? values.expand(sizes) : corner_of(to.op, values, sizes));
}

void check_reduction(const Along& to, Reduction reduce) {
  SINTER_CHECK(reduce >= Reduction::Sum && reduce <= Reduction::Amin, ValueError,
               "{}: {} is no Reduction; use Sum, Prod, Mean, Amax or Amin", to.op,
               static_cast<int>(reduce));
  SINTER_CHECK(reduce != Reduction::Mean || to.dtype != DType::Bool, TypeError,
               "{}: Bool values have no mean; convert with to(DType::Float32)", to.op);
  if (reduce == Reduction::Amax || reduce == Reduction::Amin)
    detail::check_ordered(to.op, to.dtype);
}

Updates reducing(const Along& to, TensorArg index, TensorOrScalar source, Reduction reduce,
                 bool include_self = true) {
  check_reduction(to, reduce);
  Updates updates = by_element(to, std::move(index), std::move(source));
  updates.reduce = reduce;
  updates.include_self = include_self;
  return updates;
}

// An index for each slice: index_add, index_copy and index_fill.

// The sizes of the slices that `index` names.
IntList slices_named(const Along& to, const TensorLike& index) {
  SINTER_CHECK(graph::layout_of(to.op, index).rank() <= 1, ShapeError,
               "{}: the index must be a vector, but has sizes {}; for more dimensions use "
               "index_put()",
               to.op, index.sizes());
  IntList sizes = to.sizes;
  sizes[to.dim] = index.numel();
  return sizes;
}

void check_source(const Along& to, const TensorLike& source, const IntList& sizes, int64_t count) {
  detail::check_same_dtype(to.op, source, to.dtype);
  SINTER_CHECK(source.sizes() == sizes, ShapeError,
               "{}: with {} indices along dimension {} of {}, the source needs sizes {}, not {}",
               to.op, count, to.dim, to.sizes, sizes, source.sizes());
}

Updates by_slice(const Along& to, TensorArg index, Tensor values) {
  IntList sizes = IntList::filled(to.sizes.size(), 1);
  sizes[to.dim] = index->numel();
  return to.updates(Tensor(std::move(index)).view(sizes), std::move(values));
}

Updates adding(const Along& to, TensorArg index, TensorArg source, Scalar alpha) {
  const IntList sizes = slices_named(to, *index);
  detail::check_index_dtype(to.op, *index);
  const int64_t count = index->numel();
  SINTER_CHECK(!to.is_scalar || count == 1, ShapeError,
               "{}: a tensor of zero dimensions takes one index, not {}", to.op, count);
  check_source(to, *source, to.is_scalar ? IntList() : sizes, count);
  rules::check_magnitude(to.op, alpha, to.dtype);
  Tensor terms = at_least_1d(std::move(source)).to(rules::widened_dtype(to.dtype));
  if (alpha.real() != 1 || alpha.imag() != 0)
    terms = terms * graph::copy(alpha, make_layout(to.op, IntList()), to.dtype);
  Updates updates = by_slice(to, std::move(index), std::move(terms));
  updates.reduce = Reduction::Sum;
  return updates;
}

Updates copying(const Along& to, TensorArg index, TensorArg source) {
  const IntList sizes = slices_named(to, *index);
  detail::check_int64(to.op, *index);
  graph::layout_of(to.op, *source);
  Tensor values = at_least_1d(std::move(source));
  check_source(to, values, sizes, index->numel());
  return by_slice(to, std::move(index), std::move(values));
}

Updates filling(const Along& to, TensorArg index, TensorOrScalar value) {
  const IntList sizes = slices_named(to, *index);
  detail::check_int64(to.op, *index);
  Updates updates = by_slice(to, std::move(index),
                             detail::fill_element(to.op, std::move(value), to.dtype).expand(sizes));
  updates.wrap = true;
  return updates;
}

// `describe` takes an Along, and gives the Updates.
template <class Describe>
Tensor new_tensor(const char* op, TensorArg x, int64_t dim, Describe describe,
                  MemoryFormat format = MemoryFormat::Contiguous) {
  const LayoutRef layout = rules::layout_like(op, graph::layout_of(op, *x), format);
  return detail::compose([&] {
    const Tensor base(std::move(x));
    return detail::updated(base, describe(Along(op, base, dim)), layout);
  });
}

template <class Describe>
const Tensor& in_place(const char* op, const Tensor& x, int64_t dim, Describe describe) {
  const graph::Composite composite;
  detail::update(x, describe(Along(op, x, dim)));
  return x;
}

}  // namespace

Tensor scatter(TensorArg x, int64_t dim, TensorArg index, TensorOrScalar source) {
  return new_tensor("scatter", std::move(x), dim, [&](const Along& to) {
    return by_element(to, std::move(index), std::move(source));
  });
}

const Tensor& Tensor::scatter_(int64_t dim, TensorArg index, TensorOrScalar source) const {
  return in_place("scatter_", *this, dim, [&](const Along& to) {
    return by_element(to, std::move(index), std::move(source));
  });
}

Tensor scatter_add(TensorArg x, int64_t dim, TensorArg index, TensorArg source) {
  return new_tensor("scatter_add", std::move(x), dim, [&](const Along& to) {
    return reducing(to, std::move(index), std::move(source), Reduction::Sum);
  });
}

const Tensor& Tensor::scatter_add_(int64_t dim, TensorArg index, TensorArg source) const {
  return in_place("scatter_add_", *this, dim, [&](const Along& to) {
    return reducing(to, std::move(index), std::move(source), Reduction::Sum);
  });
}

Tensor scatter_reduce(TensorArg x, int64_t dim, TensorArg index, TensorOrScalar source,
                      Reduction reduce, bool include_self) {
  return new_tensor("scatter_reduce", std::move(x), dim, [&](const Along& to) {
    return reducing(to, std::move(index), std::move(source), reduce, include_self);
  });
}

const Tensor& Tensor::scatter_reduce_(int64_t dim, TensorArg index, TensorOrScalar source,
                                      Reduction reduce, bool include_self) const {
  return in_place("scatter_reduce_", *this, dim, [&](const Along& to) {
    return reducing(to, std::move(index), std::move(source), reduce, include_self);
  });
}

Tensor index_add(TensorArg x, int64_t dim, TensorArg index, TensorArg source, Scalar alpha) {
  return new_tensor("index_add", std::move(x), dim, [&](const Along& to) {
    return adding(to, std::move(index), std::move(source), alpha);
  });
}

const Tensor& Tensor::index_add_(int64_t dim, TensorArg index, TensorArg source,
                                 Scalar alpha) const {
  return in_place("index_add_", *this, dim, [&](const Along& to) {
    return adding(to, std::move(index), std::move(source), alpha);
  });
}

Tensor index_copy(TensorArg x, int64_t dim, TensorArg index, TensorArg source) {
  return new_tensor("index_copy", std::move(x), dim, [&](const Along& to) {
    return copying(to, std::move(index), std::move(source));
  });
}

const Tensor& Tensor::index_copy_(int64_t dim, TensorArg index, TensorArg source) const {
  return in_place("index_copy_", *this, dim, [&](const Along& to) {
    return copying(to, std::move(index), std::move(source));
  });
}

Tensor index_fill(TensorArg x, int64_t dim, TensorArg index, TensorOrScalar value) {
  return new_tensor(
      "index_fill", std::move(x), dim,
      [&](const Along& to) { return filling(to, std::move(index), std::move(value)); },
      MemoryFormat::Preserve);
}

const Tensor& Tensor::index_fill_(int64_t dim, TensorArg index, TensorOrScalar value) const {
  return in_place("index_fill_", *this, dim,
                  [&](const Along& to) { return filling(to, std::move(index), std::move(value)); });
}

}  // namespace sinter
