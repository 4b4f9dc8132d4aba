// Makes and moves elements one by one, with no kernel's help.
#pragma once

#include <cstdint>
#include <sinter/sinter.hpp>
#include <string>
#include <vector>

namespace sinter::test {

using Ints = std::vector<int64_t>;

inline Ints ints(const IntList& list) { return {list.begin(), list.end()}; }

/// New memory full of random numbers, gaps included. Every other seed gives infinities and NaNs
/// too.
Tensor noise(const IntList& sizes, const IntList& strides, DType dtype, int64_t seed);
/// A copy of `t` in memory from outside the library.
Tensor borrowed(TensorArg t);
/// Writes random numbers through `write`, and through `mutable_data`.
void scribble(const Tensor& t, int64_t seed);
void scribble_unseen(const Tensor& t, int64_t seed);

/// The elements in row-major order, with every NaN made the same.
std::string elements_of(const TensorLike& t);
/// `t` broadcast to `sizes`, in new contiguous memory.
Tensor packed(const Tensor& t, const IntList& sizes);
/// Copies between tensors of one dtype and equal sizes, which do not overlap.
void copy_by_hand(const Tensor& to, const Tensor& from);

/// Whether `total` is the sum of `t` over `dims`, bit for bit. Half and complex types pass.
bool is_sum(const Tensor& total, const Tensor& t, const Ints& dims);

/// Whether no two elements of the tensors share memory.
bool are_distinct(const std::vector<Tensor>& tensors);

}  // namespace sinter::test
