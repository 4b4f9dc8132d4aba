// Tensors as sets of elements: `unique` and `isin`.
#include <algorithm>
#include <sinter/factories.hpp>
#include <sinter/index.hpp>
#include <sinter/reductions.hpp>
#include <sinter/sorting.hpp>
#include <sinter/structure.hpp>

#include "rules/dims.hpp"
#include "support/tuning.hpp"
#include "tensor/compose.hpp"
#include "tensor/library_call.hpp"
#include "tensor/ranking.hpp"

namespace sinter {
namespace {

using detail::Wanted;

// One call of `unique` or `unique_consecutive`.
struct Request {
  const char* op;
  bool sorts, wants_inverse, wants_counts;
};

// Whether each slice along the first dimension differs from the one before it.
Tensor starts_of_runs(const Tensor& slices) {
  if (slices.size(0) == 0) return graph::with_fault_of(empty({0}, DType::Bool), {slices});
  Tensor differs = slices.slice(0, 1) != slices.slice(0, 0, -1);
  if (differs.dim() > 1) differs = any(differs.flatten(1), 1);
  return cat({ones({1}, DType::Bool), std::move(differs)}).eval();
}

// Sorts the slices along the first dimension. The indices are there if the inverse needs them.
ValuesAndIndices sort_slices(const Request& request, Tensor slices) {
  if (slices.dim() == 1)
    return detail::sort_vector(request.op, std::move(slices),
                               request.wants_inverse ? Wanted::Both : Wanted::Values);
  const DType dtype = slices.dtype();
  const Tensor rows = detail::row_major(request.op, std::move(slices), dtype);
  const size_t count = rows.size(0);
  const sorting::Rows source{rows.data<void>(), dtype, count, rows.numel() / count};
  const Tensor order = empty({rows.size(0)}, DType::Int64);
  order.write<int64_t>([&](int64_t* indices) { sorting::rank_whole_rows(source, indices); });
  return {index_select(rows, 0, order), order};
}

// Of the slices along the first dimension.
UniqueElements distinct_slices(const Request& request, Tensor slices) {
  const int64_t count = slices.size(0);
  const auto [ordered, order] = request.sorts && count > 0 ? sort_slices(request, std::move(slices))
                                                           : ValuesAndIndices{slices.eval(), {}};
  const Tensor starts = starts_of_runs(ordered);
  if (ordered.dim() == 1 && !request.wants_inverse && !request.wants_counts)
    return {masked_select(ordered, starts), {}, {}};

  const Tensor firsts = nonzero(starts).flatten();
  UniqueElements result{index_select(ordered, 0, firsts), {}, {}};
  if (request.wants_counts) result.counts = diff(cat({firsts, full({1}, count, DType::Int64)}));
  if (request.wants_inverse) {
    const Tensor runs = cumsum(starts, 0) - 1;
    result.inverse = order.defined() ? empty_like(runs).index_put_({order}, runs) : runs;
  }
  return result;
}

size_t slicing_dim(const char* op, const IntList& sizes, int64_t dim) {
  SINTER_CHECK(!sizes.empty(), IndexError,
               "{}: a tensor of zero dimensions has no dimension {}; leave dim out", op, dim);
  const size_t along = rules::wrap_dim(op, dim, sizes.size());
  SINTER_CHECK(std::ranges::count(sizes, 0) == (sizes[along] == 0), ShapeError,
               "{}: the slices of {} along dimension {} have no elements to compare; leave dim out",
               op, sizes, along);
  return along;
}

UniqueElements distinct(const Request& request, TensorArg x, std::optional<int64_t> dim) {
  const IntList sizes = graph::layout_of(request.op, *x).sizes;
  detail::check_ordered(request.op, x->dtype());
  const size_t along = dim ? slicing_dim(request.op, sizes, *dim) : 0;
  Tensor input(std::move(x));
  const detail::LibraryCall call(request.op, {input});

  input = dim ? input.movedim(along, 0) : input.flatten();
  UniqueElements result = distinct_slices(request, std::move(input));
  if (dim && sizes[along] == 0)
    result.values = detail::reshape_result(request.op, result.values, sizes, result.values.dtype());
  else if (dim)
    result.values = result.values.movedim(0, along);
  else if (request.wants_inverse)
    result.inverse = detail::reshape_result(request.op, result.inverse, sizes, DType::Int64);
  return result;
}

void check_comparable(const TensorOrScalar& operand) {
  if (!operand.is_number()) graph::layout_of("isin", *operand);
  const DType dtype = result_type(operand, operand);
  SINTER_CHECK(dtype != DType::Bool && !is_complex(dtype), TypeError,
               "isin: needs integers or real numbers, not {}; convert them with to()", dtype);
}

Tensor is_among_sorted(const Tensor& x, const Tensor& test_elements) {
  const char* op = "isin";
  const detail::LibraryCall call(op, {x, test_elements});
  const DType dtype = result_type(x, test_elements);
  const Tensor wanted = detail::row_major(op, x, dtype);
  const Tensor sorted =
      detail::sort_vector(op, test_elements.flatten().to(dtype), Wanted::Values).values;
  const Tensor places = detail::search_rows(op, sorted, wanted, /*goes_after_equals=*/false);
  return take(sorted, clamp_max(places, sorted.numel() - 1)) == wanted;
}

Tensor is_among(TensorOrScalar x, TensorOrScalar test_elements) {
  if (test_elements.is_number() || test_elements->dim() == 0) return x == test_elements;
  if (x.is_number() || x->dim() == 0) return any(x == test_elements);
  if (std::min(x->numel(), test_elements->numel()) <= tuning::kFewToCompare)
    return any(x->unsqueeze(-1) == test_elements->flatten(), -1);
  return is_among_sorted(Tensor(std::move(x)), Tensor(std::move(test_elements)));
}

Tensor membership(TensorOrScalar x, TensorOrScalar test_elements, bool invert) {
  check_comparable(x);
  check_comparable(test_elements);
  return detail::compose([&] {
    const Tensor found = is_among(std::move(x), std::move(test_elements));
    return graph::copy(found != invert, make_layout("isin", found.sizes()), DType::Bool);
  });
}

}  // namespace

Tensor unique(TensorArg x, bool sorted) { return unique(std::move(x), sorted, false).values; }

UniqueElements unique(TensorArg x, bool /*sorted*/, bool return_inverse, bool return_counts,
                      std::optional<int64_t> dim) {
  return distinct({"unique", true, return_inverse, return_counts}, std::move(x), dim);
}

Tensor unique_consecutive(TensorArg x) { return unique_consecutive(std::move(x), false).values; }

UniqueElements unique_consecutive(TensorArg x, bool return_inverse, bool return_counts,
                                  std::optional<int64_t> dim) {
  return distinct({"unique_consecutive", false, return_inverse, return_counts}, std::move(x), dim);
}

Tensor isin(TensorArg x, TensorOrScalar test_elements, bool /*assume_unique*/, bool invert) {
  return membership(std::move(x), std::move(test_elements), invert);
}

Tensor isin(Scalar element, TensorArg test_elements, bool /*assume_unique*/, bool invert) {
  return membership(element, std::move(test_elements), invert);
}

}  // namespace sinter
