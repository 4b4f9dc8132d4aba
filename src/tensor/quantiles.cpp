// Order statistics: the elements at a few places of the sorted order, found without sorting all.
#include <cmath>
#include <sinter/factories.hpp>
#include <sinter/sorting.hpp>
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

void check_quantile_operands(const TensorLike& x, const TensorOrScalar& q) {
  const Layout& layout = graph::layout_of("quantile", x);
  SINTER_CHECK(x.dtype() == DType::Float32 || x.dtype() == DType::Float64, TypeError,
               "quantile: needs Float32 or Float64, not {}; convert with to(DType::Float32)",
               x.dtype());
  SINTER_CHECK(layout.numel > 0, ShapeError,
               "quantile: has no value over no elements, and the sizes are {}", layout.sizes);
  if (q.is_number()) {
    SINTER_CHECK(q.number().kind() != Scalar::Kind::Complex, TypeError,
                 "quantile: q is complex; give a real number from 0 to 1");
    return;
  }
  SINTER_CHECK(graph::layout_of("quantile", *q).rank() <= 1, ShapeError,
               "quantile: q has sizes {}, but must be a number or a vector; flatten() it",
               IntList(q->sizes()));
  SINTER_CHECK(q->dtype() == x.dtype(), TypeError,
               "quantile: q is {} and the input {}; convert q with to(DType::{})", q->dtype(),
               x.dtype(), x.dtype());
}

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
    SINTER_CHECK(q >= 0 && q <= 1, ValueError,
                 "quantile: q is {}, but must be from 0 to 1; divide a percentage by 100", q);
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
  check_quantile_operands(*x, q);
  const IntList sizes = reduced_sizes(op, *x, dim, keepdim);
  const Tensor fractions = q.is_number() ? tensor(q.number().real()) : Tensor(q);
  Tensor input(std::move(x));
  const detail::LibraryCall call(op, {input, fractions});
  const Tensor found =
      quantiles_along(std::move(input), fractions.to_vector<double>(), dim, sizes, interpolation);
  return (fractions.dim() == 0 ? found : found.unsqueeze(0).transpose(0, -1)).squeeze(-1);
}

}  // namespace sinter
