#include <sinter/nn/layers.hpp>
#include <sinter/sinter.hpp>

#include "nn/parameters.hpp"
#include "support/check.hpp"
#include "tensor/compose.hpp"
#include "tensor/geometry.hpp"
#include "tensor/reduction.hpp"

namespace sinter::nn {
namespace {

constexpr const char* kBagOp = "embedding_bag";

// The bag of each of `count` indices; those after the last bag get a further one.
Tensor bags_of(const Tensor& offsets, int64_t count) {
  detail::check_index_dtype(kBagOp, offsets);
  const bool is_sound = offsets.dim() == 1 &&
                        (offsets.numel() == 0 ||
                         (offsets[0].item<int64_t>() == 0 && offsets[-1].item<int64_t>() <= count &&
                          all(diff(offsets) >= 0).item<bool>()));
  SINTER_CHECK(is_sound, ValueError,
               "{}: the offsets must be a vector that starts at 0, and ascends to at most {}",
               kBagOp, count);
  return searchsorted(offsets, arange(count), Side::Right) - 1;
}

// There are `count` bags, and one more for the rows that are left out.
Tensor combined(const Tensor& rows, const Tensor& bags, int64_t count, BagMode mode) {
  const Tensor none = zeros({count + 1, rows.size(1)}, rows.dtype());
  const Tensor all = mode == BagMode::Max
                         ? scatter_reduce(none, 0, bags.unsqueeze(1).expand(rows.sizes()), rows,
                                          Reduction::Amax, false)
                         : index_add(none, 0, bags, rows);
  if (mode != BagMode::Mean) return all.narrow(0, 0, count);
  const Tensor sizes = index_add(zeros(count + 1, DType::Int64), 0, bags, ones_like(bags));
  return (all / clamp_min(sizes, 1).unsqueeze(1)).narrow(0, 0, count);
}

}  // namespace

Tensor embedding(TensorArg indices, TensorArg weight) {
  const char* op = "embedding";
  IntList sizes = graph::layout_of(op, *indices).sizes;
  const IntList& table = graph::layout_of(op, *weight).sizes;
  SINTER_CHECK(table.size() == 2, ShapeError,
               "{}: the weight has sizes {}; it must be a matrix with a row for each index", op,
               table);
  detail::check_index_dtype(op, *indices);
  SINTER_CHECK(table[0] > 0 || indices->numel() == 0, IndexError,
               "{}: every index is out of range, since the weight has no rows", op);
  sizes.push_back(table[1]);
  const LayoutRef layout = make_layout(op, sizes);
  return detail::compose([&] {
    const graph::Coordinate coordinates[] = {{0, Tensor(std::move(indices)).unsqueeze(-1)},
                                             {sizes.size() - 1, {}}};
    return graph::lookup(op, Tensor(std::move(weight)), coordinates, false, layout);
  });
}

Tensor embedding_bag(TensorArg indices, TensorArg weight, const Tensor& offsets, BagMode mode,
                     const Tensor& per_sample_weights, bool include_last_offset,
                     std::optional<int64_t> padding_idx) {
  const IntList sizes = graph::layout_of(kBagOp, *indices).sizes;
  SINTER_CHECK(sizes.size() == (offsets.defined() ? 1 : 2), ShapeError,
               "{}: the indices have sizes {}; give a matrix, or a vector and offsets", kBagOp,
               sizes);
  const DType dtype = floating_dtype_of(kBagOp, *weight);
  SINTER_CHECK(
      !per_sample_weights.defined() ||
          (mode == BagMode::Sum && per_sample_weights.sizes() == sizes),
      ShapeError,
      "{}: per_sample_weights has sizes {}; it needs those of the indices, {}, and BagMode::Sum",
      kBagOp, per_sample_weights.sizes(), sizes);
  const int64_t count = offsets.defined() ? offsets.numel() - include_last_offset : sizes[0];
  SINTER_CHECK(count >= 0, ShapeError, "{}: include_last_offset needs an offset", kBagOp);
  return detail::compose([&] {
    const Tensor flat = indices->flatten();
    Tensor rows = detail::widened(embedding(flat, weight));
    if (per_sample_weights.defined())
      rows = times_weight(rows, per_sample_weights.flatten().unsqueeze(1));
    Tensor bags = offsets.defined() ? bags_of(offsets, flat.numel())
                                    : repeat_interleave(arange(count), sizes[1]);
    if (offsets.defined() && offsets.numel() == 0) bags = zeros_like(bags);
    if (padding_idx)
      bags =
          where(flat == detail::wrap_index(kBagOp, *padding_idx, weight->size(0), 0), count, bags);
    return graph::copy(combined(rows, bags, count, mode),
                       make_layout(kBagOp, {count, rows.size(1)}), dtype);
  });
}

Tensor one_hot(TensorArg indices, int64_t num_classes) {
  const char* op = "one_hot";
  IntList sizes = graph::layout_of(op, *indices).sizes;
  detail::check_index_dtype(op, *indices);
  const Tensor given(std::move(indices));
  if (num_classes == -1 && given.numel() > 0) num_classes = max(given).item<int64_t>() + 1;
  SINTER_CHECK(num_classes > 0, ValueError,
               "{}: there are {} classes; give num_classes, and indices from 0 up to that", op,
               num_classes);
  return detail::compose([&] {
    // Looking each index up checks it.
    const Tensor classes = arange(num_classes);
    const graph::Coordinate coordinate{0, given};
    const Tensor checked =
        graph::lookup(op, classes, {&coordinate, 1}, false, make_layout(op, sizes));
    sizes.push_back(num_classes);
    return graph::copy(checked.unsqueeze(-1) == classes, make_layout(op, sizes), DType::Int64);
  });
}

}  // namespace sinter::nn
