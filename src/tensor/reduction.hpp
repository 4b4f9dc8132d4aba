// What the reductions have in common.
#pragma once

#include <optional>
#include <sinter/factories.hpp>

#include "rules/promotion.hpp"
#include "support/check.hpp"
#include "tensor/compose.hpp"

namespace sinter::detail {

/// One call of a reduction: the form of its input, and the dimensions that it combines.
class Reduction {
 public:
  Reduction(const char* op, const TensorLike& x, const IntList& dims, bool keepdim)
      : op_(op), layout_(keep_layout(op, x)), dtype_(x.dtype()) {
    const uint64_t named = mask_of(op, dims, layout_->rank());
    for (size_t dim = 0; dim < layout_->rank(); ++dim) {
      const bool reduced = dims.empty() || (named >> dim & 1);
      const int64_t size = layout_->sizes[dim];
      mask_ |= uint64_t{reduced} << dim;
      count_ *= reduced ? size : 1;
      kept_sizes_.push_back(reduced ? 1 : size);
      if (!reduced || keepdim) result_sizes_.push_back(kept_sizes_.back());
    }
  }

  DType dtype() const { return dtype_; }
  /// The elements that go into each one of the result.
  int64_t count() const { return count_; }

  /// Combines `x`, which has the input's sizes, and keeps the dimensions. Over no elements, Min and
  /// Max give what `all` and `any` do.
  Tensor combine(const Tensor& x, kernel::Combine how) const {
    if (layout_->numel > 0) return graph::reduce(x, how, mask_);
    const bool is_one = how == kernel::Combine::Product || how == kernel::Combine::Min;
    return graph::with_fault_of(full(kept_sizes_, is_one, x.dtype()), {x});
  }
  Tensor sum(const Tensor& x) const { return combine(x, kernel::Combine::Sum); }

  /// Each element's place among those that it is combined with, in row-major order.
  Tensor places() const {
    IntList sizes = layout_->sizes;
    for (size_t dim = 0; dim < sizes.size(); ++dim)
      if (!(mask_ >> dim & 1)) sizes[dim] = 1;
    return graph::positions(make_layout(op_, sizes));
  }

  Tensor result(TensorArg kept, DType dtype) const {
    return reshape_result(op_, std::move(kept), result_sizes_, dtype);
  }

  void need_inexact() const {
    SINTER_CHECK(!rules::is_integral(dtype_), TypeError,
                 "{}: needs a floating or complex dtype, not {}; convert with to(DType::Float32)",
                 op_, dtype_);
  }
  void need_real() const { check_ordered(op_, dtype_); }
  void need_elements() const {
    SINTER_CHECK(count_ > 0, ShapeError,
                 "{}: has no value over no elements, and a reduced dimension of {} is empty", op_,
                 layout_->sizes);
  }

 private:
  const char* op_;
  LayoutRef layout_;
  DType dtype_;
  uint64_t mask_ = 0;
  int64_t count_ = 1;
  IntList kept_sizes_, result_sizes_;
};

/// A reduction's input as `dtype`, or as Float32 if that is a half type.
inline Tensor widened(TensorArg x, DType dtype) {
  return Tensor(std::move(x)).to(rules::widened_dtype(dtype));
}
inline Tensor widened(TensorArg x) {
  const DType dtype = x->dtype();
  return widened(std::move(x), dtype);
}

inline IntList one_or_all(std::optional<int64_t> dim) { return dim ? IntList(*dim) : IntList(); }

inline DType total_dtype(DType dtype) { return rules::is_integral(dtype) ? DType::Int64 : dtype; }

}  // namespace sinter::detail
