// Random indices. Each takes a uniform Float64 from the stream for each choice that it makes.
#include <cfloat>
#include <cmath>
#include <sinter/reductions.hpp>
#include <sinter/sorting.hpp>
#include <sinter/structure.hpp>

#include "rules/promotion.hpp"
#include "support/check.hpp"
#include "tensor/compose.hpp"
#include "tensor/library_call.hpp"
#include "tensor/making.hpp"
#include "tensor/ranking.hpp"

namespace sinter {
namespace {

// The dtype holds every integer from 0 to this.
int64_t last_exact_integer(DType dtype) {
  switch (dtype) {
    case DType::BFloat16: return 1 << 8;
    case DType::Float16: return 1 << 11;
    case DType::Float32: return 1 << 24;
    case DType::Float64: return int64_t{1} << 53;
    case DType::UInt64: return INT64_MAX;
    default: return rules::range_of(dtype).highest.integer();
  }
}

// Fisher and Yates's shuffle, inside out: each integer takes the place that was picked for it, at
// or before its own, and what was there goes to its own.
void shuffle_by_picks(int64_t* picks, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    const int64_t pick = picks[i];
    picks[i] = picks[pick];
    picks[pick] = i;
  }
}

void check_request(const TensorLike& weights, int64_t samples, bool replacement) {
  const IntList& sizes = graph::layout_of("multinomial", weights).sizes;
  SINTER_CHECK(sizes.size() == 1 || sizes.size() == 2, ShapeError,
               "multinomial: the weights have sizes {}; reshape them to a vector or a matrix",
               sizes);
  SINTER_CHECK(is_floating_point(weights.dtype()), TypeError,
               "multinomial: needs floating weights, not {}; convert with to(DType::Float32)",
               weights.dtype());
  SINTER_CHECK(sizes.back() > 0, ShapeError,
               "multinomial: the weights have sizes {}, so there is nothing to draw", sizes);
  SINTER_CHECK(samples > 0, ValueError, "multinomial: {} samples; ask for 1 or more", samples);
  SINTER_CHECK(replacement || samples <= sizes.back(), ValueError,
               "multinomial: cannot draw {} of {} without replacement; ask for fewer, or pass "
               "replacement = true",
               samples, sizes.back());
}

// In Float64, and each row over its largest, so that no sum overflows. Throws for bad weights.
Tensor relative_weights(const Tensor& weights) {
  const Tensor lowest = amin(weights, -1, true), highest = amax(weights, -1, true);
  eval(weights, lowest, highest);
  const std::vector<double> lows = lowest.to_vector<double>(), highs = highest.to_vector<double>();
  for (size_t row = 0; row < lows.size(); ++row)
    SINTER_CHECK(lows[row] >= 0 && highs[row] > 0 && std::isfinite(highs[row]), ValueError,
                 "multinomial: the weights of row {} go from {} to {}; they must be finite, not "
                 "negative and not all 0. For logits, take softmax() first",
                 row, lows[row], highs[row]);
  return weights.to(DType::Float64) / highest.to(DType::Float64);
}

// A point below the total lies in the interval of some weight, which is then not 0.
Tensor with_replacement(const Tensor& weights, int64_t samples, Generator& generator) {
  const Tensor totals = cumsum(relative_weights(weights), -1);
  IntList sizes = weights.sizes();
  sizes.back() = samples;
  const Tensor points = detail::row_major(
      "multinomial", rand(sizes, generator, DType::Float64) * totals.narrow(-1, -1, 1),
      DType::Float64);
  return detail::search_rows("multinomial", totals, points, /*goes_after_equals=*/true);
}

// A race: each index arrives after an exponentially distributed time, whose rate is its weight.
Tensor without_replacement(const Tensor& weights, int64_t samples, Generator& generator) {
  const Tensor rates = relative_weights(weights);
  Tensor times = detail::compose([&]() -> Tensor {
    const Tensor waits = -log(1 - rand(weights.sizes(), generator, DType::Float64));
    return where(weights > 0, fmin(waits / rates, DBL_MAX), INFINITY);
  });
  const Tensor winners =
      detail::rank_along("multinomial", std::move(times), -1, sorting::Order::Ascending,
                         sorting::Places(0, samples), detail::Wanted::Indices)
          .indices;
  return detail::row_major("multinomial", winners, DType::Int64);
}

}  // namespace

Tensor randperm(int64_t n, const Options& options) {
  return randperm(n, default_generator(), options);
}

Tensor randperm(int64_t n, Generator& generator, const Options& options) {
  const detail::Blank blank("randperm", n, options, DType::Int64);
  SINTER_CHECK(blank.dtype != DType::Bool && !is_complex(blank.dtype), TypeError,
               "randperm: cannot count in {}; choose an integer or a floating dtype", blank.dtype);
  SINTER_CHECK(n - 1 <= last_exact_integer(blank.dtype), ValueError,
               "randperm: {} does not hold every integer up to {}; choose a wider dtype",
               blank.dtype, n - 1);
  const Tensor picks =
      graph::copy(rand({n}, generator, DType::Float64) * (graph::positions(blank.layout) + 1),
                  blank.layout, DType::Int64);
  const detail::LibraryCall call("randperm", {picks});
  return picks.write<int64_t>([n](int64_t* first) { shuffle_by_picks(first, n); }).to(blank.dtype);
}

Tensor multinomial(TensorArg x, int64_t num_samples, bool replacement) {
  return multinomial(std::move(x), num_samples, replacement, default_generator());
}

Tensor multinomial(TensorArg x, int64_t num_samples, bool replacement, Generator& generator) {
  check_request(*x, num_samples, replacement);
  const Tensor weights(std::move(x));
  const detail::LibraryCall call("multinomial", {weights});
  // One sample is the same either way, and this way takes one random number for each row.
  if (replacement || num_samples == 1) return with_replacement(weights, num_samples, generator);
  return without_replacement(weights, num_samples, generator);
}

}  // namespace sinter
