#include "nn/images.hpp"

#include <algorithm>

#include "rules/formats.hpp"
#include "support/check.hpp"
#include "tensor/geometry.hpp"

namespace sinter::nn {
namespace {

// Memory formats are those of batches, and a signal has that of an image with one row.
bool is_channels_last(const char* op, const TensorLike& x, size_t rank) {
  detail::Geometry batch(op, x);
  const bool is_lone = batch.rank() == rank + 1;
  if (is_lone) batch.insert_dim(0);
  if (rank == 1) batch.insert_dim(2);
  const LayoutRef layout = make_layout(op, batch.sizes, batch.strides);
  const MemoryFormat format = rank == 3 ? MemoryFormat::ChannelsLast3d : MemoryFormat::ChannelsLast;
  if (is_lone) return !layout->contiguous && rules::is_contiguous(*layout, format);
  return rules::suggest_memory_format(*layout) == format;
}

}  // namespace

Images::Images(const char* op, const TensorLike& x, size_t rank, bool keeps_format)
    : op_(op), sizes_(graph::layout_of(op, x).sizes), dtype_(x.dtype()) {
  SINTER_CHECK(sizes_.size() == rank + 1 || sizes_.size() == rank + 2, ShapeError,
               "{}: the input has sizes {}; it needs {} dimensions, or {} with a batch", op, sizes_,
               rank + 1, rank + 2);
  channels_ = sizes_.size() - rank - 1;
  for (size_t i = 0; i < rank; ++i) lengths_.push_back(sizes_[channels_ + 1 + i]);
  channels_last_ = is_channels_last(op, x, rank);
  keeps_format_ = keeps_format && channels_last_;
}

IntList Images::for_each_dim(const char* name, const IntList& given, int64_t least) const {
  SINTER_CHECK(given.size() == 1 || given.size() == rank(), ValueError,
               "{}: {} is {}; give one integer, or a list of {}", op_, name, given, rank());
  SINTER_CHECK(std::ranges::min(given) >= least, ValueError, "{}: {} is {}; the least is {}", op_,
               name, given, least);
  SINTER_CHECK(std::ranges::max(given) <= INT32_MAX, LimitError, "{}: {} is {}; the most is {}",
               op_, name, given, INT32_MAX);
  return given.size() == 1 ? IntList::filled(rank(), given[0]) : given;
}

void Images::need_dtype(bool holds, const char* wanted) const {
  SINTER_CHECK(holds, TypeError, "{}: needs {}, not {}; convert with to(DType::Float32)", op_,
               wanted, dtype_);
}

void Images::need_elements(bool may_lack_channels) const {
  SINTER_CHECK(std::ranges::min(lengths_) > 0 && (may_lack_channels || sizes_[channels_] > 0),
               ShapeError, "{}: the input has sizes {}; only a batch may be empty", op_, sizes_);
}

// The dimensions after the batch, starting from `first`.
IntList Images::rotated_order(size_t first) const {
  IntList order = rules::row_major_order(sizes_.size());
  std::rotate(order.begin() + channels_, order.begin() + first, order.end());
  return order;
}

Tensor Images::arranged(TensorArg x) const {
  Tensor whole(std::move(x));
  if (!channels_last_) return whole;
  return whole.permute(rotated_order(channels_ + 1));
}

IntList Images::arranged_sizes(const IntList& lengths) const {
  IntList sizes = sizes_;
  if (channels_last_) sizes.back() = sizes_[channels_];
  for (size_t i = 0; i < rank(); ++i) sizes[dim(i)] = lengths[i];
  return sizes;
}

Tensor Images::along(size_t i, const Tensor& values) const {
  IntList sizes = IntList::filled(sizes_.size(), 1);
  sizes[dim(i)] = values.numel();
  return values.view(sizes);
}

LayoutRef Images::result_layout(const IntList& lengths) const {
  IntList sizes = sizes_;
  std::ranges::copy(lengths, sizes.begin() + channels_ + 1);
  const LayoutRef row_major = make_layout(op_, sizes);
  if (!keeps_format_) return row_major;
  const IntList order = rotated_order(channels_ + 1);
  return make_layout(op_, sizes, rules::dense_strides(sizes, order, rules::EmptyDims::Collapse));
}

Tensor Images::finish(Tensor arranged, const LayoutRef& layout) const {
  if (channels_last_ && !keeps_format_)
    arranged = arranged.permute(rotated_order(sizes_.size() - 1));
  const Tensor dense = detail::row_major(op_, std::move(arranged), dtype_);
  return graph::alias(dense, layout, 0, dtype_);
}

}  // namespace sinter::nn
