// The loops that copy or add runs of elements to the places that indices name.
#pragma once

#include <cstdint>
#include <sinter/dtype.hpp>
#include <span>

#include "runtime/allocator.hpp"

namespace sinter::detail {

/// One dimension of the slices that are moved, with its strides in the destination and the source.
struct Axis {
  int64_t size = 1, to = 0, from = 0;
};

/// Room for the Float32 sums of a half type: a run for each distinct place that the indices name.
struct Totals {
  Totals(std::span<const int64_t> named, int64_t run_size);

  runtime::PooledVector<int64_t> places;  ///< each once
  runtime::PooledVector<int64_t> slots;   ///< for each index, where its place is in `places`
  runtime::PooledVector<float> values;
};

/// For each index, a run of elements from the source to the destination.
struct Runs {
  std::span<const int64_t> places;
  int64_t to, from;  ///< the strides of a place in the destination, and of a run in the source
  Axis run;
  Totals* totals = nullptr;  ///< for the adder of a half type
};

using Mover = void (*)(const Runs&, void* to, const void* from);

Mover copier(DType dtype);
/// For a half type the source is Float32, and each sum is rounded once.
Mover adder(DType dtype);

}  // namespace sinter::detail
