// Where the extremes are: argmax, argmin, and max and min along a dimension.
#include <algorithm>
#include <cmath>
#include <sinter/reductions.hpp>

#include "fuse/recording.hpp"
#include "rules/dims.hpp"
#include "rules/formats.hpp"
#include "support/tuning.hpp"
#include "tensor/index_tensors.hpp"
#include "tensor/reduction.hpp"

namespace sinter {
namespace {

using kernel::Combine;

// An element of each for each row, in row-major order.
struct Extreme {
  Tensor value, place;
};

// The first place where `x` is `best`. Taking the least such place does not depend on the order in
// which lanes, blocks or threads come by.
Tensor place_of(const detail::Reduction& over, const Tensor& x, const Tensor& best) {
  const bool narrow = over.count() <= INT32_MAX;
  const Tensor found = is_floating_point(x.dtype()) ? Tensor((x == best) | isnan(x)) : x == best;
  const Tensor places = over.places().to(narrow ? DType::Int32 : DType::Int64);
  return over.combine(where(found, places, over.count()), Combine::Min);
}

// Reads `x` twice.
Extreme search_whole(const detail::Reduction& over, const Tensor& x, Combine how) {
  const Tensor best = over.combine(x, how);
  return {best, place_of(over, x, best)};
}

// Into how many blocks to cut `length` slices of `width` elements. Each block also takes the
// remainder, so what is read again is about `blocks * blocks + length / blocks` slices.
int64_t block_count(int64_t length, int64_t width) {
  return width >= length ? length : std::llround(std::cbrt(static_cast<double>(length)));
}

// Cuts the first of `dims` into blocks, takes the extreme of each, and searches only the first
// block that has the best. The blocks overlap a little, so that they are all of one length.
Extreme search_blocks(const char* op, const Tensor& x, const IntList& dims, Combine how) {
  const int64_t dim = dims[0], length = x.size(dim);
  const int64_t width = detail::Reduction(op, x, dims, true).count() / length;
  const int64_t count = block_count(length, width), step = length / count;
  IntList sizes = x.sizes(), within = dims;
  sizes[dim] = step + length % count;
  within[0] = x.dim();
  const Tensor blocks = x.unfold(dim, sizes[dim], step);
  const Tensor bests = detail::Reduction(op, blocks, within, true).combine(blocks, how).squeeze(-1);
  const auto [best, first] = search_whole({op, bests, dim, true}, bests, how);

  detail::Coordinates coordinates = detail::coordinates_along(sizes.size(), dim, first);
  coordinates.push_back({static_cast<size_t>(dim), {}});
  const Tensor block = graph::lookup(op, blocks, coordinates, false, make_layout(op, sizes));
  return {best,
          first.to(DType::Int64) * (step * width) + place_of({op, block, dims, true}, block, best)};
}

// What `dim` becomes in `x.squeeze()`.
int64_t squeezed_dim(const char* op, const Tensor& x, int64_t dim) {
  const SharedInts sizes = x.sizes();
  return std::count_if(sizes.begin(), sizes.begin() + rules::wrap_dim(op, dim, sizes.size()),
                       [](int64_t size) { return size > 1; });
}

// Under windows and a lookup, the planner may store what is no plain map, where it would otherwise
// compute it row by row. All the distances between two sets of points must not be stored.
bool is_worth_cutting(const detail::Reduction& over, const Tensor& x) {
  return over.count() >= tuning::kLongSearchedRow && x.numel() >= tuning::kLargeSearch &&
         graph::is_plain_map(x) && !fuse::works_with_bundles();
}

Extreme search(const char* op, const detail::Reduction& over, TensorArg given,
               std::optional<int64_t> dim, Combine how) {
  const Tensor operand(std::move(given)), x = detail::widened(operand);
  if (!is_worth_cutting(over, operand)) return search_whole(over, x, how);
  // Without its dimensions of size 1, it has room for that of the blocks.
  const Tensor plain = !dim && x.is_contiguous() ? x.view(-1) : x.squeeze();
  const IntList dims =
      dim ? IntList(squeezed_dim(op, x, *dim)) : rules::row_major_order(plain.dim());
  // Columns run side by side in lanes, each of which would fetch a block of its own.
  const bool is_row = !dim || dims[0] == plain.dim_order().back();
  return is_row && plain.size(dims[0]) >= tuning::kFewestBlocks
             ? search_blocks(op, plain, dims, how)
             : search_whole(over, x, how);
}

Tensor place_of_extreme(const char* op, TensorArg x, std::optional<int64_t> dim, bool keepdim,
                        Combine how) {
  const detail::Reduction over(op, *x, detail::one_or_all(dim), keepdim);
  SINTER_CHECK(over.dtype() != DType::Bool, TypeError,
               "{}: does not take Bool; convert with to(DType::UInt8)", op);
  over.need_real();
  over.need_elements();
  return detail::compose(
      [&] { return over.result(search(op, over, std::move(x), dim, how).place, DType::Int64); });
}

ValuesAndIndices extreme_and_place(const char* op, TensorArg x, int64_t dim, bool keepdim,
                                   Combine how) {
  const detail::Reduction over(op, *x, dim, keepdim);
  over.need_real();
  over.need_elements();
  return detail::compose_all<ValuesAndIndices>([&] {
    const auto [best, place] = search(op, over, std::move(x), dim, how);
    // If `best` itself were a result, the search would wait for it in a kernel of its own.
    return std::array{over.result(best.clone(), over.dtype()), over.result(place, DType::Int64)};
  });
}

}  // namespace

Tensor argmax(TensorArg x, std::optional<int64_t> dim, bool keepdim) {
  return place_of_extreme("argmax", std::move(x), dim, keepdim, Combine::Max);
}

Tensor argmin(TensorArg x, std::optional<int64_t> dim, bool keepdim) {
  return place_of_extreme("argmin", std::move(x), dim, keepdim, Combine::Min);
}

ValuesAndIndices max(TensorArg x, int64_t dim, bool keepdim) {
  return extreme_and_place("max", std::move(x), dim, keepdim, Combine::Max);
}

ValuesAndIndices min(TensorArg x, int64_t dim, bool keepdim) {
  return extreme_and_place("min", std::move(x), dim, keepdim, Combine::Min);
}

}  // namespace sinter
