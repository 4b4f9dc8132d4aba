// The input of an op that pools or resamples: perhaps a batch, channels, and spatial dimensions.
#pragma once

#include "tensor/compose.hpp"

namespace sinter::nn {

/// An op computes on the *arranged* input, whose channels are its last dimension if they are the
/// innermost in memory. Row-major nodes then have the order of the input, in either format.
class Images {
 public:
  /// With `rank` spatial dimensions. The result is channels-last if `x` is and `keeps_format`.
  Images(const char* op, const TensorLike& x, size_t rank, bool keeps_format);

  const char* op() const { return op_; }
  DType dtype() const { return dtype_; }
  size_t rank() const { return lengths_.size(); }
  /// The spatial sizes.
  const IntList& lengths() const { return lengths_; }

  /// The same, for a result of another dtype.
  Images giving(DType dtype) const {
    Images other = *this;
    other.dtype_ = dtype;
    return other;
  }

  /// The argument `name` for each spatial dimension. Throws if one is below `least`.
  IntList for_each_dim(const char* name, const IntList& given, int64_t least) const;
  /// Throws unless `holds`. `wanted` names the dtypes for which it would.
  void need_dtype(bool holds, const char* wanted) const;
  /// Only the batch may be empty, and the channels too if `may_lack_channels`.
  void need_elements(bool may_lack_channels = false) const;

  Tensor arranged(TensorArg x) const;
  /// Where spatial dimension `i` is in an arranged tensor.
  size_t dim(size_t i) const { return channels_ + !channels_last_ + i; }
  /// The sizes of an arranged tensor with these spatial ones.
  IntList arranged_sizes(const IntList& lengths) const;
  /// A view of the vector `values` that goes along spatial dimension `i` of an arranged tensor.
  Tensor along(size_t i, const Tensor& values) const;

  /// The op's result, of the input's dtype, with these spatial sizes. `compute` gets the arranged
  /// input and returns a new arranged tensor. It is not called for a result without elements.
  template <class Compute>
  Tensor result(TensorArg x, const IntList& lengths, Compute compute) const {
    const LayoutRef layout = result_layout(lengths);
    if (layout->numel == 0) return graph::with_fault_of(graph::allocate(op_, layout, dtype_), {x});
    return detail::compose([&] { return finish(compute(arranged(std::move(x))), layout); });
  }

 private:
  IntList rotated_order(size_t first) const;
  LayoutRef result_layout(const IntList& lengths) const;
  Tensor finish(Tensor arranged, const LayoutRef& layout) const;

  const char* op_;
  IntList sizes_, lengths_;
  DType dtype_;
  size_t channels_;  // their dimension in the input
  bool channels_last_, keeps_format_;
};

}  // namespace sinter::nn
