#include "product/dims.hpp"

#include <algorithm>
#include <array>

namespace sinter::product {
namespace {

bool goes_on(const Dim& inner, const Dim& outer, Side side) {
  return outer.*side == inner.*side * inner.size;
}

}  // namespace

void Dims::add(const Dim& dim) {
  if (dim.size == 1) return;
  count_ *= dim.size;
  if (dims_.empty() || !std::ranges::all_of(std::array{&Dim::left, &Dim::right, &Dim::out},
                                            [&](Side s) { return goes_on(dim, dims_.back(), s); }))
    return dims_.push_back(dim);
  dims_.back() = {dims_.back().size * dim.size, dim.left, dim.right, dim.out};
}

bool Dims::is_even(Side side) const {
  for (size_t i = 1; i < dims_.size(); ++i)
    if (!goes_on(dims_[i], dims_[i - 1], side)) return false;
  return true;
}

int64_t Dims::offset(Side side, int64_t index) const {
  int64_t offset = 0;
  for (size_t i = dims_.size(); i-- > 1; index /= dims_[i].size)
    offset += index % dims_[i].size * dims_[i].*side;
  return dims_.empty() ? 0 : offset + index * dims_[0].*side;
}

void Dims::list(Side side, int64_t first, int64_t count, int64_t* offsets) const {
  const Dim last = inner();
  for (int64_t done = 0, place = first % last.size; done < count; place = 0) {
    const int64_t start = offset(side, first + done),
                  length = std::min(last.size - place, count - done);
    for (int64_t i = 0; i < length; ++i) offsets[done++] = start + i * last.*side;
  }
}

void OffsetTable::fill(int64_t first, int64_t count) {
  if (count > room_) buffer_ = runtime::Buffer(sizeof(int64_t) * (room_ = count));
  first_ = first;
  count_ = count;
  int64_t* const offsets = table();
  if (!is_even_) return dims_->list(side_, first, count, offsets);
  for (int64_t i = 0, at = 0, stride = stride_; i < count; ++i, at += stride) offsets[i] = at;
}

}  // namespace sinter::product
