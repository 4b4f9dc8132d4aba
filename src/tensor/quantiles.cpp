// Order statistics: the elements at a few places of the sorted order, found without sorting all.
#include <cmath>
#include <sinter/factories.hpp>
#include <sinter/reductions.hpp>
#include <sinter/sorting.hpp>
#include <sinter/structure.hpp>
#include <vector>

#include "rules/dims.hpp"
#include "runtime/float_mode.hpp"
#include "tensor/compose.hpp"
#include "tensor/library_call.hpp"
#include "tensor/ranking.hpp"

namespace sinter {
namespace {

using detail::Wanted;
using sorting::Order;

// What is left of the sizes once `dim`, or every dimension, has been reduced.
IntList reduced_sizes(const char* op, const TensorLike& x, std::optional<int64_t> dim,
                      bool keepdim) {
  const IntList& sizes = graph::layout_of(op, x).sizes;
  IntList left;
  for (size_t d = 0; d < sizes.size(); ++d) {
    const bool is_reduced = !dim || d == rules::wrap_dim(op, *dim, sizes.size());
    if (!is_reduced || keepdim) left.push_back(is_reduced ? 1 : sizes[d]);
  }
  return left;
}

int64_t length_with_elements(const char* op, const TensorLike& x, int64_t dim) {
  const int64_t length = detail::length_along(op, x, dim);
  SINTER_CHECK(length > 0, ShapeError,
               "{}: has no value over no elements, and dimension {} of {} is empty", op, dim,
               IntList(x.sizes()));
  return length;
}

ValuesAndIndices select_along(const char* op, TensorArg x, int64_t dim, bool keepdim, int64_t place,
                              Order order) {
  const IntList sizes = reduced_sizes(op, *x, dim, keepdim);
  Tensor input(std::move(x));
  const detail::LibraryCall call(op, {input});
  const auto [values, indices] =
      detail::rank_along(op, std::move(input), dim, order, sorting::Places(place, 1), Wanted::Both);
  return {detail::reshape_result(op, values, sizes, values.dtype()),
          detail::reshape_result(op, indices, sizes, indices.dtype())};
}

// The values at `places` along `dim`, or among all the elements. They run along the last dimension.
Tensor values_at(const char* op, Tensor x, std::optional<int64_t> dim,
                 const sorting::Places& places) {
  if (!dim || x.dim() == 0) return values_at(op, std::exchange(x, {}).flatten(), 0, places);
  const int64_t from_end = *dim < 0 ? *dim : *dim - x.dim();
  const Tensor values =
      detail::rank_along(op, std::move(x), *dim, Order::UnlessNan, places, Wanted::Values).values;
  return from_end == -1 ? values : values.unsqueeze(-1).transpose(from_end - 1, -1);
}

void check_quantile_operands(const char* op, const TensorLike& x, const TensorOrScalar& q) {
  const Layout& layout = graph::layout_of(op, x);
  SINTER_CHECK(x.dtype() == DType::Float32 || x.dtype() == DType::Float64, TypeError,
               "{}: needs Float32 or Float64, not {}; convert with to(DType::Float32)", op,
               x.dtype());
  SINTER_CHECK(layout.numel > 0, ShapeError,
               "{}: has no value over no elements, and the sizes are {}", op, layout.sizes);
  if (q.is_number()) {
    SINTER_CHECK(q.number().kind() != Scalar::Kind::Complex, TypeError,
                 "{}: q is complex; give a real number from 0 to 1", op);
    return;
  }
  SINTER_CHECK(graph::layout_of(op, *q).rank() <= 1, ShapeError,
               "{}: q has sizes {}, but must be a number or a vector; flatten() it", op,
               IntList(q->sizes()));
  SINTER_CHECK(q->dtype() == x.dtype(), TypeError,
               "{}: q is {} and the input {}; convert q with to(DType::{})", op, q->dtype(),
               x.dtype(), x.dtype());
}

std::vector<double> checked_fractions(const char* op, const Tensor& fractions) {
  const std::vector<double> all = fractions.to_vector<double>();
  for (const double q : all)
    SINTER_CHECK(q >= 0 && q <= 1, ValueError,
                 "{}: q is {}, but must be from 0 to 1; divide a percentage by 100", op, q);
  return all;
}

// From a result with the fractions along its last dimension.
Tensor with_fractions_first(const Tensor& found, const Tensor& fractions) {
  return (fractions.dim() == 0 ? found : found.unsqueeze(0).transpose(0, -1)).squeeze(-1);
}

// The rows along `dim`, or one of all the elements, as the last dimension.
Tensor rows_of(const Tensor& x, std::optional<int64_t> dim) {
  return dim && x.dim() > 0 ? x.movedim(*dim, -1) : x.flatten();
}

// Of each such row, the place that the last number has once it is sorted; 0 if all are NaN.
Tensor last_number_in(const Tensor& rows) { return relu(sum(!isnan(rows), -1, true) - 1); }

// Where the quantiles lie in a sorted row.
struct Neighbours {
  std::vector<size_t> places;   // the one below each, and then any that are above
  std::vector<double> weights;  // of those above
};

Neighbours neighbours_of(const std::vector<double>& fractions, DType dtype, int64_t length,
                         QuantileInterpolation interpolation) {
  using enum QuantileInterpolation;
  const runtime::StandardFloatMode mode;
  const size_t count = fractions.size();
  const bool blends = interpolation == Linear || interpolation == Midpoint;
  Neighbours found{std::vector<size_t>(blends ? 2 * count : count), {}};
  for (size_t i = 0; i < count; ++i) {
    const double q = fractions[i];
    const double rounded = dtype == DType::Float32 ? static_cast<float>(q) : q;
    const double rank = rounded * static_cast<double>(length - 1);
    const double place = interpolation == Higher    ? std::ceil(rank)
                         : interpolation == Nearest ? std::nearbyint(rank)
                                                    : std::floor(rank);
    found.places[i] = static_cast<size_t>(place);
    if (!blends) continue;
    found.places[count + i] = static_cast<size_t>(std::ceil(rank));
    found.weights.push_back(interpolation == Midpoint ? 0.5 : rank - place);
  }
  return found;
}

// Row-major over `sizes`, with the fractions along a further, last dimension.
Tensor quantiles_along(Tensor x, const std::vector<double>& fractions, std::optional<int64_t> dim,
                       IntList sizes, QuantileInterpolation interpolation) {
  const char* op = "quantile";
  const DType dtype = x.dtype();
  const int64_t length = dim ? detail::length_along(op, x, *dim) : x.numel();
  const int64_t count = std::ssize(fractions);
  const auto [places, weights] = neighbours_of(fractions, dtype, length, interpolation);
  Tensor found = values_at(op, std::move(x), dim, sorting::Places(places));
  if (!weights.empty())
    found =
        lerp(found.narrow(-1, 0, count), found.narrow(-1, count, count), tensor(weights, dtype));
  sizes.push_back(count);
  return detail::reshape_result(op, std::move(found), sizes, dtype);
}

}  // namespace

ValuesAndIndices kthvalue(TensorArg x, int64_t k, int64_t dim, bool keepdim) {
  const int64_t length = length_with_elements("kthvalue", *x, dim);
  SINTER_CHECK(k >= 1 && k <= length, ValueError,
               "kthvalue: k is {}, but must be from 1 to {}, the size of dimension {}", k, length,
               dim);
  return select_along("kthvalue", std::move(x), dim, keepdim, k - 1, Order::Ascending);
}

ValuesAndIndices median(TensorArg x, int64_t dim, bool keepdim) {
  const int64_t length = length_with_elements("median", *x, dim);
  return select_along("median", std::move(x), dim, keepdim, (length - 1) / 2, Order::UnlessNan);
}

Tensor median(TensorArg x) {
  const char* op = "median";
  const int64_t count = graph::layout_of(op, *x).numel;
  const DType dtype = x->dtype();
  if (count == 0 && is_floating_point(dtype))
    return graph::with_fault_of(scalar_tensor(NAN, dtype), {x});
  SINTER_CHECK(count > 0, ShapeError,
               "{}: sizes {} hold no elements, and {} has no NaN to say so; check numel() first",
               op, IntList(x->sizes()), dtype);
  Tensor input(std::move(x));
  const detail::LibraryCall call(op, {input});
  return values_at(op, std::move(input), {}, sorting::Places((count - 1) / 2, 1)).view({});
}

Tensor quantile(TensorArg x, TensorOrScalar q, std::optional<int64_t> dim, bool keepdim,
                QuantileInterpolation interpolation) {
  const char* op = "quantile";
  check_quantile_operands(op, *x, q);
  const IntList sizes = reduced_sizes(op, *x, dim, keepdim);
  const Tensor fractions = q.is_number() ? tensor(q.number().real()) : Tensor(q);
  Tensor input(std::move(x));
  const detail::LibraryCall call(op, {input, fractions});
  const Tensor found = quantiles_along(std::move(input), checked_fractions(op, fractions), dim,
                                       sizes, interpolation);
  return with_fractions_first(found, fractions);
}

// Each row has its own count of numbers, so these sort whole rows, which puts the NaNs last.

ValuesAndIndices nanmedian(TensorArg x, int64_t dim, bool keepdim) {
  const char* op = "nanmedian";
  length_with_elements(op, *x, dim);
  const IntList sizes = reduced_sizes(op, *x, dim, keepdim);
  const Tensor rows = rows_of(Tensor(std::move(x)), dim), middle = last_number_in(rows) >> 1;
  const auto [values, indices] = sort(rows);
  return {detail::reshape_result(op, gather(values, -1, middle), sizes, rows.dtype()),
          detail::reshape_result(op, gather(indices, -1, middle), sizes, DType::Int64)};
}

Tensor nanmedian(TensorArg x) {
  detail::check_ordered("nanmedian", x->dtype());
  if (x->numel() == 0 || !is_floating_point(x->dtype())) return median(std::move(x));
  const Tensor row = rows_of(Tensor(std::move(x)), {});
  return gather(msort(row), 0, last_number_in(row) >> 1).view({});
}

Tensor nanquantile(TensorArg x, TensorOrScalar q, std::optional<int64_t> dim, bool keepdim,
                   QuantileInterpolation interpolation) {
  using enum QuantileInterpolation;
  const char* op = "nanquantile";
  check_quantile_operands(op, *x, q);
  IntList sizes = reduced_sizes(op, *x, dim, keepdim);
  const DType dtype = x->dtype();
  const Tensor fractions = q.is_number() ? tensor(q.number().real()) : Tensor(q);
  sizes.push_back(std::ssize(checked_fractions(op, fractions)));
  const Tensor rows = rows_of(Tensor(std::move(x)), dim), sorted = sort(rows).values;
  const Tensor rank =
      fractions.to(dtype).to(DType::Float64) * last_number_in(rows).to(DType::Float64);
  const auto at = [&](const Tensor& places) { return gather(sorted, -1, places.to(DType::Int64)); };
  Tensor found = at(interpolation == Higher    ? Tensor(ceil(rank))
                    : interpolation == Nearest ? Tensor(round(rank))
                                               : Tensor(floor(rank)));
  if (interpolation == Linear) found = lerp(found, at(ceil(rank)), frac(rank).to(dtype));
  if (interpolation == Midpoint) found = lerp(found, at(ceil(rank)), 0.5);
  return with_fractions_first(detail::reshape_result(op, found, sizes, dtype), fractions);
}

}  // namespace sinter
