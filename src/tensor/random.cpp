// Random tensors. An element is a function of its place in a stream, so they are lazy like others.
#include <atomic>
#include <numbers>

#include "graph/recurrence.hpp"
#include "rules/promotion.hpp"
#include "support/check.hpp"
#include "tensor/making.hpp"

namespace sinter {
namespace {

using detail::Blank;
using detail::Op;

template <class... Settings>
Tensor draw(Op op, const Blank& blank, Generator& generator, Settings... settings) {
  const uint64_t offset = generator.advance(static_cast<uint64_t>(blank.layout->numel));
  return detail::apply(op, graph::positions(blank.layout), offset, generator.initial_seed(),
                       settings...);
}

// Float32 or Float64 values, or complex ones from two draws.
Tensor draw_floats(Op single, Op twice, const Blank& blank, Generator& generator) {
  SINTER_CHECK(!rules::is_integral(blank.dtype), TypeError,
               "{}: cannot draw {} values; choose a floating dtype, or use randint()", blank.op,
               blank.dtype);
  const Op op = rules::real_dtype(blank.dtype) == DType::Float64 ? twice : single;
  Tensor first = draw(op, blank, generator);
  if (!is_complex(blank.dtype)) return first;
  return complex(std::move(first), draw(op, blank, generator));
}

Tensor uniform(const Blank& blank, Generator& generator) {
  Tensor values = draw_floats(Op::uniform32, Op::uniform64, blank, generator);
  if (!rules::is_half(blank.dtype)) return blank.holding(std::move(values));
  // Rounding to nearest would give 1 now and then.
  const double steps = blank.dtype == DType::Float16 ? 0x1p11 : 0x1p8;
  return blank.holding(floor(std::move(values) * steps) * (1 / steps));
}

Tensor normal(const Blank& blank, Generator& generator) {
  Tensor values = draw_floats(Op::normal32, Op::normal64, blank, generator);
  if (!is_complex(blank.dtype)) return blank.holding(std::move(values));
  return blank.holding(std::move(values) * (std::numbers::sqrt2 / 2));
}

}  // namespace

void Generator::manual_seed(uint64_t seed) {
  std::atomic_ref(seed_).store(seed);
  std::atomic_ref(offset_).store(0);
}

uint64_t Generator::initial_seed() const { return std::atomic_ref(const_cast<uint64_t&>(seed_)); }

uint64_t Generator::advance(uint64_t count) {
  graph::check_can_draw();
  return std::atomic_ref(offset_).fetch_add(count);
}

Generator& default_generator() {
  static constinit Generator generator;
  return generator;
}

void manual_seed(uint64_t seed) { default_generator().manual_seed(seed); }

Tensor rand(const IntList& sizes, const Options& options) {
  return rand(sizes, default_generator(), options);
}

Tensor rand(const IntList& sizes, Generator& generator, const Options& options) {
  return uniform({"rand", sizes, options}, generator);
}

Tensor rand_like(TensorArg x, const Options& options) {
  return uniform({"rand_like", *x, options}, default_generator());
}

Tensor randn(const IntList& sizes, const Options& options) {
  return randn(sizes, default_generator(), options);
}

Tensor randn(const IntList& sizes, Generator& generator, const Options& options) {
  return normal({"randn", sizes, options}, generator);
}

Tensor randn_like(TensorArg x, const Options& options) {
  return normal({"randn_like", *x, options}, default_generator());
}

Tensor randint(int64_t low, int64_t high, const IntList& sizes, const Options& options) {
  return randint(low, high, sizes, default_generator(), options);
}

Tensor randint(int64_t low, int64_t high, const IntList& sizes, Generator& generator,
               const Options& options) {
  const Blank blank("randint", sizes, options, DType::Int64);
  SINTER_CHECK(low < high, ValueError, "randint: there is no integer from {} up to {}", low, high);
  const bool is_bool = blank.dtype == DType::Bool;
  SINTER_CHECK(
      (low >= 0 || !(is_bool || rules::is_unsigned(blank.dtype))) && (high <= 2 || !is_bool),
      ValueError, "randint: the integers from {} up to {} do not fit in {}", low, high,
      blank.dtype);
  for (const int64_t end : {low, high - 1}) rules::check_fits("randint", end, blank.dtype);
  const uint64_t choices = static_cast<uint64_t>(high) - static_cast<uint64_t>(low);
  return blank.holding(draw(Op::random_below, blank, generator, choices) + low);
}

Tensor bernoulli(TensorArg x) { return bernoulli(std::move(x), default_generator()); }
Tensor bernoulli(TensorArg x, double p) { return bernoulli(std::move(x), p, default_generator()); }

Tensor bernoulli(TensorArg x, Generator& generator) {
  const Blank blank("bernoulli", *x, {.memory_format = MemoryFormat::Contiguous});
  SINTER_CHECK(is_floating_point(blank.dtype), TypeError,
               "bernoulli: the probabilities are {}; convert them with to(DType::Float32)",
               blank.dtype);
  const Op op = blank.dtype == DType::Float64 ? Op::uniform64 : Op::uniform32;
  return blank.holding(draw(op, blank, generator) < std::move(x));
}

Tensor bernoulli(TensorArg x, double p, Generator& generator) {
  const Blank blank("bernoulli", *x, {.memory_format = MemoryFormat::Contiguous});
  SINTER_CHECK(p >= 0 && p <= 1, ValueError, "bernoulli: p is {}; it must be from 0 to 1", p);
  return blank.holding(draw(Op::uniform64, blank, generator) < p);
}

}  // namespace sinter
