// What convolutions and transposed ones share: their operands, and one contraction over windows.
#pragma once

#include <cstdint>
#include <sinter/tensor.hpp>
#include <span>

#include "nn/images.hpp"
#include "rules/layout.hpp"
#include "runtime/allocator.hpp"

namespace sinter::nn {

/// How the kernel moves along one dimension of the padded input. At place `q` and in phase `r`,
/// term `m` is the input at `start + q * step + m * spacing`, times the kernel's element, or tap,
/// `first_tap + r + m * tap_step`. The result has the phases of one place side by side.
struct Slide {
  int64_t places, terms;
  int64_t start = 0, step = 1, spacing = 1;
  int64_t phases = 1, first_tap = 0, tap_step = 1;
};
using Slides = runtime::PooledVector<Slide>;

/// One call of a convolution. It holds the operands, so make it within `compose`.
class Filtering {
 public:
  enum class Kind { Direct, Transposed };

  /// Checks the operands. `space` counts the dimensions that the kernel moves along.
  Filtering(const char* op, Kind kind, size_t space, TensorArg x, TensorArg weight,
            const Tensor& bias, int64_t groups);

  const char* op() const { return op_; }
  /// The input, before it is padded.
  Images images() const { return {op_, x_, space_, false}; }
  int64_t taps(size_t dim) const { return weight_.size(static_cast<int64_t>(2 + dim)); }

  /// From the first of `count` elements, which lie `step` apart, to the last.
  int64_t distance(int64_t count, int64_t step) const;

  /// Whether there is nothing to compute, and the result with these `lengths` in space if so.
  bool is_empty() const { return x_.numel() == 0; }
  Tensor empty_result(const IntList& lengths) const;

  void pad(const IntList& before, const IntList& after);

  /// The sums, with their bias and in their final dtype. The block is row-major. It has a dimension
  /// for the batch, two for the channels and two for each slide, in the order of the result's
  /// memory.
  Tensor block(std::span<const Slide> slides) const;
  /// Where a block has the phases of a dimension of space. Its places come just before.
  int64_t phase_dim(size_t dim) const;
  /// The result that a block with all the phases makes, cut to `lengths` in space.
  Tensor result(Tensor block, const IntList& lengths) const;

 private:
  void check_sizes() const;
  void check_bias() const;
  /// The dimension of the weight that goes with the input's channels, and that with the result's.
  int64_t in_dim() const { return kind_ == Kind::Direct ? 1 : 0; }
  int64_t out_dim() const { return 1 - in_dim(); }
  /// The channels, over all groups, that go with one of those.
  int64_t channels(int64_t dim) const;
  IntList result_sizes(const IntList& lengths) const;
  LayoutRef result_layout(const IntList& lengths) const;
  Tensor as_given(const Tensor& batched) const;

  const char* op_;
  Kind kind_;
  size_t space_;
  int64_t groups_;
  Tensor x_, weight_, bias_;  // `x_` has a batch dimension, given or not
  bool batched_, channels_last_;
};

}  // namespace sinter::nn
