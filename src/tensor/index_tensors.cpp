#include "tensor/index_tensors.hpp"

#include <algorithm>
#include <sinter/structure.hpp>

#include "graph/recurrence.hpp"
#include "rules/broadcast.hpp"
#include "rules/promotion.hpp"
#include "support/check.hpp"

namespace sinter::detail {
namespace {

bool is_mask(const Tensor& index) {
  return index.dtype() == DType::Bool || index.dtype() == DType::UInt8;
}

bool is_number(const TensorIndex& item) {
  if (item.kind != TensorIndex::Kind::Tensor || !item.tensor.defined()) return false;
  return item.tensor.dim() == 0 && rules::is_integral(item.tensor.dtype()) && !is_mask(item.tensor);
}

// A tensor of zero dimensions acts as the number that it holds. In the body of a scan it may have
// no value yet. A lookup then gives the same elements, unless it moves the dimensions of other
// tensors.
std::vector<TensorIndex> with_plain_numbers(std::span<const TensorIndex> items) {
  const bool can_look_up = std::ranges::all_of(items, [](const TensorIndex& item) {
    return item.kind != TensorIndex::Kind::Tensor || is_number(item);
  });
  std::vector<TensorIndex> plain(items.begin(), items.end());
  for (TensorIndex& item : plain) {
    if (!is_number(item)) continue;
    if (can_look_up && graph::is_open(item.tensor)) {
      item = item.tensor.to(DType::Int64);
    } else {
      graph::need_values_of(item.tensor);
      item = item.tensor.item<int64_t>();
    }
  }
  return plain;
}

void check(const char* op, const TensorLike& source, const BasicIndexing& indexing,
           const PlacedIndex& placed) {
  const Tensor& index = placed.index;
  if (!is_mask(index)) {
    SINTER_CHECK(index.dtype() == DType::Int64 || index.dtype() == DType::Int32, IndexError,
                 "{}: an index tensor must be Int64, Int32 or a Bool mask, not {}; convert it with "
                 "to(DType::Int64)",
                 op, index.dtype());
    return;
  }
  const SharedInts sizes = indexing.view.sizes(), mask_sizes = index.sizes();
  SINTER_CHECK(std::equal(mask_sizes.begin(), mask_sizes.end(), sizes.begin() + placed.dim),
               IndexError, "{}: a mask of sizes {} does not match sizes {} from dimension {} on",
               op, mask_sizes, source.sizes(), indexing.source_dims[placed.dim]);
}

std::vector<PlacedIndex> masks_to_integers(const std::vector<PlacedIndex>& tensors) {
  std::vector<PlacedIndex> indices;
  for (const auto& [dim, index] : tensors) {
    if (!is_mask(index)) {
      indices.push_back({dim, index});
      continue;
    }
    const Tensor coordinates = nonzero(index);
    for (int64_t i = 0; i < index.dim(); ++i)
      indices.push_back({dim + i, coordinates.select(1, i)});
  }
  return indices;
}

}  // namespace

Coordinates coordinates_along(size_t rank, size_t dim, Tensor index) {
  Coordinates coordinates(rank);
  for (size_t d = 0; d < rank; ++d) coordinates[d].dim = d;
  coordinates[dim].index = std::move(index);
  return coordinates;
}

bool fits_within(const IntList& sizes, const IntList& room, std::optional<size_t> except) {
  if (sizes.size() != room.size()) return false;
  for (size_t dim = 0; dim < sizes.size(); ++dim)
    if (dim != except && sizes[dim] > room[dim]) return false;
  return true;
}

void check_indexable(const char* op, int64_t size, size_t dim) {
  SINTER_CHECK(size > 0, IndexError,
               "{}: every index is out of range for dimension {}, whose size is 0", op, dim);
}

void check_int64(const char* op, const TensorLike& index) {
  SINTER_CHECK(index.dtype() == DType::Int64, TypeError,
               "{}: indices must be Int64, but are {}; convert them with to(DType::Int64)", op,
               index.dtype());
}

bool has_lone_mask(const BasicIndexing& indexing) {
  return indexing.tensors.size() == 1 && is_mask(indexing.tensors[0].index);
}

BasicIndexing apply_indices(const char* op, const TensorLike& source,
                            std::span<const TensorIndex> items) {
  BasicIndexing indexing = std::ranges::any_of(items, is_number)
                               ? apply_basic_indices(op, source, with_plain_numbers(items))
                               : apply_basic_indices(op, source, items);
  for (const PlacedIndex& placed : indexing.tensors) check(op, source, indexing, placed);
  return indexing;
}

Selection::Selection(const char* op, const BasicIndexing& indexing)
    : indices(masks_to_integers(indexing.tensors)), source_dims(indexing.source_dims) {
  for (const PlacedIndex& placed : indices)
    index_sizes = rules::broadcast_sizes(op, index_sizes, placed.index.sizes());
  for (auto& [dim, index] : indices) {
    index = index.expand(index_sizes);
    if (index.numel() > 0)
      check_indexable(op, indexing.view.size(static_cast<int64_t>(dim)), source_dims[dim]);
  }

  const IntList& view_sizes = graph::layout_of(op, indexing.view).sizes;
  for (size_t dim = 0; dim < view_sizes.size(); ++dim) {
    if (std::ranges::count(indices, dim, &PlacedIndex::dim) > 0) continue;
    whole_dims.push_back(static_cast<int64_t>(dim));
    sizes.push_back(view_sizes[dim]);
  }
  const bool adjacent =
      !indices.empty() && indices.back().dim - indices.front().dim + 1 == indices.size();
  place = adjacent ? indices.front().dim : 0;
  for (size_t i = 0; i < index_sizes.size(); ++i) sizes.insert(place + i, index_sizes[i]);
}

Coordinates Selection::coordinates() const {
  Coordinates coordinates(indices.size() + whole_dims.size());
  IntList placed_sizes = sizes;
  for (size_t i = 0; i < whole_dims.size(); ++i) {
    coordinates[whole_dims[i]].dim = result_dim(i);
    placed_sizes[result_dim(i)] = 1;
  }
  for (const auto& [dim, index] : indices)
    coordinates[dim] = {static_cast<size_t>(source_dims[dim]),
                        index.to(DType::Int64).view(placed_sizes)};
  return coordinates;
}

}  // namespace sinter::detail
