#pragma once

#include <cstdint>

#include "tensor_like.hpp"

namespace sinter {

/// Elements by index, for loops written by hand: `a(i, j)` or `a[i][j]`. Like a pointer, it checks
/// no index and does not keep its tensor alive, which is what lets it stay in registers.
template <class T, int Rank>
class Accessor {
  static_assert(Rank > 0, "read a tensor of zero dimensions with item<T>()");

 public:
  Accessor(T* first, const int64_t* sizes, const int64_t* strides) : first_(first) {
    for (int d = 0; d < Rank; ++d) {
      sizes_[d] = sizes[d];
      strides_[d] = strides[d];
    }
  }

  T* data() const { return first_; }
  int64_t size(int dim) const { return sizes_[dim]; }
  int64_t stride(int dim) const { return strides_[dim]; }

  template <detail::Integer... Index>
    requires(sizeof...(Index) == Rank)
  T& operator()(Index... index) const {
    int64_t offset = 0;
    int d = 0;
    ((offset += static_cast<int64_t>(index) * strides_[d++]), ...);
    return first_[offset];
  }

  decltype(auto) operator[](int64_t index) const {
    if constexpr (Rank == 1)
      return (*this)(index);
    else
      return Accessor<T, Rank - 1>(first_ + index * strides_[0], sizes_ + 1, strides_ + 1);
  }

 private:
  T* first_;
  int64_t sizes_[unsigned{Rank}], strides_[unsigned{Rank}];
};

namespace detail {

// These throw a ShapeError that names `op`.
SINTER_API void require_rank(const char* op, const TensorLike& t, int64_t rank);
SINTER_API void require_contiguous(const char* op, const TensorLike& t);

}  // namespace detail
}  // namespace sinter
