#include "tensor/indexing.hpp"

#include "support/check.hpp"
#include "tensor/geometry.hpp"

namespace sinter::detail {
namespace {

using Kind = TensorIndex::Kind;

size_t dims_taken(const TensorIndex& item) {
  if (item.kind != Kind::Tensor) return item.kind == Kind::Integer || item.kind == Kind::Slice;
  const DType dtype = item.tensor.dtype();
  return dtype == DType::Bool || dtype == DType::UInt8 ? item.tensor.dim() : 1;
}

size_t dims_left_whole(const Geometry& source, std::span<const TensorIndex> items) {
  size_t taken = 0, ellipses = 0;
  for (const TensorIndex& item : items) {
    taken += dims_taken(item);
    ellipses += item.kind == Kind::Ellipsis;
  }
  SINTER_CHECK(taken <= source.rank(), IndexError,
               "{}: too many indices: {} for a tensor of sizes {}", source.op, taken, source.sizes);
  SINTER_CHECK(ellipses <= 1, IndexError, "{}: {} items are Ellipsis; at most one can be",
               source.op, ellipses);
  return source.rank() - taken;
}

}  // namespace

[[gnu::flatten]] BasicIndexing apply_basic_indices(const char* op, const TensorLike& source,
                                                   std::span<const TensorIndex> items) {
  Geometry result(op, source);
  const size_t whole = dims_left_whole(result, items);
  std::vector<PlacedIndex> tensors;
  IntList source_dims;
  int64_t source_dim = 0;
  const auto keep = [&](size_t count) {
    while (count-- > 0) source_dims.push_back(source_dim++);
  };
  const auto insert = [&] {
    result.insert_dim(source_dims.size());
    source_dims.push_back(source_dim);
  };
  for (const TensorIndex& item : items) {
    const size_t dim = source_dims.size();
    switch (item.kind) {
      case Kind::Integer: result.select(dim, item.integer, source_dim++); break;
      case Kind::Slice:
        result.slice(dim,
                     {op, result.sizes[dim], item.slice.start, item.slice.end, item.slice.step},
                     item.slice.step);
        keep(1);
        break;
      case Kind::None: insert(); break;
      case Kind::Ellipsis: keep(whole); break;
      case Kind::Tensor:
        if (const size_t taken = dims_taken(item); taken > 0) {
          tensors.push_back({dim, item.tensor});
          keep(taken);
        } else {
          tensors.push_back({dim, item.tensor.unsqueeze(0)});
          insert();
        }
    }
  }
  return {result.view(), std::move(tensors), source_dims};
}

Tensor without_leading_ones(Tensor values, size_t rank) {
  while (std::cmp_greater(values.dim(), rank) && values.size(0) == 1) values = values[0];
  return values;
}

}  // namespace sinter::detail
