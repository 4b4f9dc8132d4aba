#include "tensor/ranking.hpp"

#include <algorithm>
#include <sinter/factories.hpp>

#include "rules/dims.hpp"
#include "sort/search.hpp"
#include "tensor/compose.hpp"

namespace sinter::detail {
namespace {

// `last` comes last, and the others keep their order in memory. That may spare a copy.
IntList order_with_last(const Tensor& x, int64_t last) {
  IntList order;
  for (const int64_t dim : x.dim_order())
    if (dim != last) order.push_back(dim);
  if (x.dim() > 0) order.push_back(last);
  return order;
}

IntList inverse_of(const IntList& order) {
  IntList inverse = order;
  for (size_t i = 0; i < order.size(); ++i) inverse[order[i]] = static_cast<int64_t>(i);
  return inverse;
}

// Calls `fill` with the elements of `t`, or with null if that is not defined.
template <class T>
void write_if_defined(const Tensor& t, auto fill) {
  if (t.defined())
    t.write<T>(fill);
  else
    fill(static_cast<T*>(nullptr));
}

// `rows` is row-major.
ValuesAndIndices rank_rows(const char* op, const Tensor& rows, sorting::Order order,
                           const sorting::Places& places, Wanted wanted) {
  IntList sizes = rows.sizes();
  const size_t length = sizes.empty() ? 1 : std::exchange(sizes.back(), std::ssize(places));
  const LayoutRef layout = make_layout(op, sizes);
  const auto allocate = [&](DType dtype) {
    const Tensor t = graph::allocate(op, layout, dtype);
    return layout->numel > 0 ? t : graph::with_fault_of(t, {rows});
  };
  ValuesAndIndices result;
  if (wanted != Wanted::Indices) result.values = allocate(rows.dtype());
  if (wanted != Wanted::Values) result.indices = allocate(DType::Int64);
  if (layout->numel == 0) return result;

  const sorting::Rows source{rows.data<void>(), rows.dtype(), rows.numel() / length, length};
  write_if_defined<void>(result.values, [&](void* values) {
    write_if_defined<int64_t>(result.indices, [&](int64_t* indices) {
      sorting::rank(source, order, places, values, indices);
    });
  });
  return result;
}

}  // namespace

int64_t length_along(const char* op, const TensorLike& x, int64_t dim) {
  const IntList& sizes = graph::layout_of(op, x).sizes;
  const size_t along = rules::wrap_dim(op, dim, sizes.size());
  return sizes.empty() ? 1 : sizes[along];
}

ValuesAndIndices rank_along(const char* op, Tensor x, int64_t dim, sorting::Order order,
                            const sorting::Places& places, Wanted wanted) {
  const DType dtype = x.dtype();
  check_ordered(op, dtype);
  if (x.is_contiguous() && (dim == -1 || dim == x.dim() - 1))
    return rank_rows(op, x, order, places, wanted);

  const IntList turn = order_with_last(x, static_cast<int64_t>(rules::wrap_dim(op, dim, x.dim())));
  const Tensor rows =
      compose([&] { return row_major(op, std::exchange(x, {}).permute(turn), dtype); });
  ValuesAndIndices result = rank_rows(op, rows, order, places, wanted);
  for (Tensor* t : {&result.values, &result.indices})
    if (t->defined()) *t = t->permute(inverse_of(turn));
  return result;
}

ValuesAndIndices sort_vector(const char* op, Tensor x, Wanted wanted) {
  const sorting::Places all(0, x.numel());
  return rank_along(op, std::move(x), 0, sorting::Order::Ascending, all, wanted);
}

Tensor search_rows(const char* op, Tensor sorted, const Tensor& values, bool goes_after_equals) {
  const DType dtype = values.dtype();
  if (sorted.numel() == 0 || values.numel() == 0)
    return graph::with_fault_of(zeros(values.sizes(), DType::Int64), {sorted, values});
  if (sorting::copy_pays(graph::layout_of(op, sorted), sorted.dtype(), values.numel(), dtype))
    sorted = row_major(op, std::move(sorted), dtype);

  eval(sorted, values);
  const sorting::Search search{sorted.data<void>(), graph::layout_of(op, sorted),
                               sorted.dtype(),      values.data<void>(),
                               values.numel(),      dtype,
                               goes_after_equals};
  return empty(values.sizes(), DType::Int64).write<int64_t>([&](int64_t* places) {
    sorting::find_places(search, places);
  });
}

}  // namespace sinter::detail
