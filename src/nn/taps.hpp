// Weighted sums of elements at given places, which is what all resampling comes to.
#pragma once

#include <sinter/tensor.hpp>
#include <span>

namespace sinter::nn {

/// The elements along `dim` that go into each one of a result; each is a *tap*. The first dimension
/// of these tensors counts the taps. One of size 1 follows for each later Taps of the same sum, and
/// the others broadcast to the result.
struct Taps {
  size_t dim;
  Tensor places;
  Tensor weights{};  ///< none for a single tap that is only copied
  Tensor present{};  ///< if given, an element counts as 0 where this is false, even an infinite one
};

/// A new row-major tensor of `sizes`, which differ from those of `x` only in the dimensions of
/// `all`, which are 1 to 3. It takes one lookup for each combination of their taps, and has the
/// weights' dtype.
Tensor sum_of_taps(const char* op, const Tensor& x, std::span<const Taps> all,
                   const IntList& sizes);

}  // namespace sinter::nn
