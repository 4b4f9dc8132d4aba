// Sorting along a dimension, and searching in what is sorted.
#include <algorithm>
#include <sinter/sorting.hpp>
#include <sinter/structure.hpp>

#include "rules/dims.hpp"
#include "rules/formats.hpp"
#include "tensor/compose.hpp"
#include "tensor/library_call.hpp"
#include "tensor/lone.hpp"
#include "tensor/ranking.hpp"

namespace sinter {
namespace {

using detail::Wanted;

// The first `count` along `dim`, in the dense `layout`.
ValuesAndIndices first_along(const char* op, TensorArg x, int64_t dim, int64_t count,
                             bool descending, const LayoutRef& layout, Wanted wanted) {
  Tensor input(std::move(x));
  const detail::LibraryCall call(op, {input});
  const auto order = descending ? sorting::Order::Descending : sorting::Order::Ascending;
  ValuesAndIndices result =
      detail::rank_along(op, std::move(input), dim, order, sorting::Places(0, count), wanted);
  for (Tensor* t : {&result.values, &result.indices})
    if (t->defined() && t->strides() != layout->strides) *t = graph::copy(*t, layout, t->dtype());
  return result;
}

ValuesAndIndices sort_along(const char* op, TensorArg x, int64_t dim, bool descending,
                            Wanted wanted) {
  const int64_t length = detail::length_along(op, *x, dim);
  const LayoutRef layout = rules::layout_like(op, graph::layout_of(op, *x));
  return first_along(op, std::move(x), dim, length, descending, layout, wanted);
}

// A value beyond the dtype's range goes just outside the end that it is beyond.
Tensor search_for_one(const char* op, Tensor sorted, TensorOrScalar given, DType dtype, Side side) {
  detail::Lone value(std::move(given), dtype);
  const ops::Overflow overflow = value.overflow();
  const bool fits = overflow == ops::Overflow::None;
  const Tensor wanted = graph::copy(fits ? std::move(value).operand() : value.nearest(),
                                    make_layout(op, IntList()), dtype);
  return detail::search_rows(op, std::move(sorted), wanted,
                             fits ? side == Side::Right : overflow == ops::Overflow::Above);
}

}  // namespace

ValuesAndIndices sort(TensorArg x, int64_t dim, bool descending) {
  return sort_along("sort", std::move(x), dim, descending, Wanted::Both);
}

Tensor argsort(TensorArg x, int64_t dim, bool descending) {
  return sort_along("argsort", std::move(x), dim, descending, Wanted::Indices).indices;
}

Tensor msort(TensorArg x) {
  return sort_along("msort", std::move(x), 0, false, Wanted::Values).values;
}

ValuesAndIndices topk(TensorArg x, int64_t k, int64_t dim, bool largest, bool /*sorted*/) {
  IntList sizes = graph::layout_of("topk", *x).sizes;
  const size_t along = rules::wrap_dim("topk", dim, sizes.size());
  const int64_t size = sizes.empty() ? 1 : std::exchange(sizes[along], k);
  SINTER_CHECK(k >= 0 && k <= size, ValueError,
               "topk: k is {}, but must be from 0 to {}, the size of dimension {}", k, size, along);
  return first_along("topk", std::move(x), dim, sizes.empty() ? 1 : k, largest,
                     make_layout("topk", sizes), Wanted::Both);
}

Tensor searchsorted(TensorArg sorted, TensorOrScalar values, Side side) {
  const char* op = "searchsorted";
  const IntList rows = graph::layout_of(op, *sorted).sizes;
  const IntList sizes = values.is_number() ? IntList() : graph::layout_of(op, *values).sizes;
  const bool paired = !rows.empty() && rows.size() == sizes.size() &&
                      std::equal(rows.begin(), rows.end() - 1, sizes.begin());
  SINTER_CHECK(rows.size() == 1 || paired, ShapeError,
               "{}: the sorted tensor has sizes {} and the values {}; it must be a vector, or "
               "differ from them only in the last dimension",
               op, rows, sizes);
  const DType dtype = result_type(sorted, values);
  detail::check_ordered(op, dtype);

  Tensor sequence(std::move(sorted));
  if (values.is_number()) {
    const detail::LibraryCall call(op, {sequence});
    return search_for_one(op, std::move(sequence), std::move(values), dtype, side);
  }
  Tensor wanted(std::move(values));
  const detail::LibraryCall call(op, {sequence, wanted});
  if (sizes.empty()) return search_for_one(op, std::move(sequence), wanted, dtype, side);
  wanted = detail::row_major(op, std::move(wanted), dtype);
  return detail::search_rows(op, std::move(sequence), wanted, side == Side::Right);
}

Tensor searchsorted(TensorArg sequence, TensorOrScalar values, Side side, TensorArg sorter) {
  const char* op = "searchsorted";
  SINTER_CHECK(graph::layout_of(op, *sorter).sizes == graph::layout_of(op, *sequence).sizes,
               ShapeError, "{}: the sorter has sizes {}, but must have the sequence's, {}", op,
               sorter->sizes(), sequence->sizes());
  detail::check_index_dtype(op, *sorter);
  return searchsorted(gather(std::move(sequence), -1, std::move(sorter)), std::move(values), side);
}

}  // namespace sinter
