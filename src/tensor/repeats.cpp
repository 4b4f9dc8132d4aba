// Repeating elements and slices.
#include <sinter/factories.hpp>
#include <sinter/reductions.hpp>
#include <sinter/scatter.hpp>
#include <sinter/structure.hpp>

#include "rules/dims.hpp"
#include "tensor/compose.hpp"
#include "tensor/geometry.hpp"

namespace sinter {
namespace {

constexpr const char* kOp = "repeat_interleave";

void check_count(int64_t least) {
  SINTER_CHECK(least >= 0, ValueError, "{}: a count is {}; none may be negative", kOp, least);
}

void check_total(int64_t total, std::optional<int64_t> expected) {
  SINTER_CHECK(total == expected.value_or(total), ShapeError,
               "{}: the counts come to {}, but output_size is {}; leave it out", kOp, total,
               expected.value_or(0));
}

Tensor evenly(const Tensor& x, size_t dim, int64_t count, std::optional<int64_t> total) {
  check_count(count);
  IntList apart = x.sizes(), joined = apart;
  apart.insert(dim + 1, count);
  joined[dim] = detail::scaled(kOp, joined[dim], count);
  check_total(joined[dim], total);
  const Tensor copies =
      graph::copy(x.unsqueeze(static_cast<int64_t>(dim) + 1), make_layout(kOp, apart), x.dtype());
  return copies.view(joined);
}

// The index goes up by one wherever a run ends.
Tensor indices_for(const Tensor& counts, std::optional<int64_t> expected) {
  if (counts.numel() == 0) return check_total(0, expected), zeros(0, DType::Int64);
  const Tensor ends = cumsum(counts, 0).eval();
  check_count(min(counts).item<int64_t>());
  SINTER_CHECK(min(ends).item<int64_t>() >= 0 && ends[-1].item<int64_t>() < kMaxExtent, LimitError,
               "{}: the counts come to more than a tensor can hold", kOp);
  const auto total = ends[-1].item<int64_t>();
  check_total(total, expected);
  const Tensor steps = index_add(zeros(total + 1, DType::Int64), 0, ends, ones_like(ends));
  return cumsum(steps.narrow(0, 0, total), 0);
}

void check_counts(const TensorLike& counts, size_t least_rank) {
  const size_t rank = graph::layout_of(kOp, counts).rank();
  SINTER_CHECK(rank >= least_rank && rank <= 1, ShapeError,
               "{}: the counts have sizes {}, but must be a vector", kOp, counts.sizes());
  detail::check_index_dtype(kOp, counts);
}

}  // namespace

Tensor tile(TensorArg x, const IntList& counts) {
  IntList all = counts;
  while (all.size() < graph::layout_of("tile", *x).rank()) all.insert(0, 1);
  return repeat(std::move(x), all);
}

Tensor repeat_interleave(TensorArg x) {
  check_counts(*x, 1);
  const Tensor counts(std::move(x));
  return indices_for(counts, {}).to(counts.dtype());
}

Tensor repeat_interleave(TensorArg x, TensorOrScalar repeats, std::optional<int64_t> dim,
                         std::optional<int64_t> output_size) {
  const size_t rank = graph::layout_of(kOp, *x).rank();
  const size_t along = dim ? detail::existing_dim(kOp, *dim, rank) : 0;
  if (repeats.is_number())
    SINTER_CHECK(repeats.number().kind() == Scalar::Kind::Integer, TypeError,
                 "{}: the count is {}, but must be an integer", kOp, repeats.number());
  else
    check_counts(*repeats, 0);
  return detail::compose([&] {
    const Tensor source = dim ? Tensor(std::move(x)) : x->flatten();
    if (repeats.is_number()) return evenly(source, along, repeats.number().integer(), output_size);
    if (repeats->numel() == 1) return evenly(source, along, repeats->item<int64_t>(), output_size);
    const int64_t length = source.size(static_cast<int64_t>(along));
    SINTER_CHECK(repeats->numel() == length, ShapeError,
                 "{}: there are {} counts for {} slices; give one, or one for each", kOp,
                 repeats->numel(), length);
    return index_select(source, static_cast<int64_t>(along),
                        indices_for(Tensor(repeats), output_size));
  });
}

}  // namespace sinter
