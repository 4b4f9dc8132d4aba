// The precompiled loops that give each vector lane a signal or a matrix of its own, which both
// backends use. They have no `fma`, and what happens in a lane does not depend on the others, so
// their bits are the same on every CPU.
//
// They work in a buffer of vectors. A complex number takes two, the real part first.
#pragma once

#include <cstdint>
#include <sinter/dtype.hpp>

namespace sinter::interpreter {

inline constexpr int kMostLanes = 16, kLargestRadix = 61;

/// Where the real numbers of a signal or matrix go in the buffer.
struct Moves {
  int64_t count;
  const int32_t* places;
  const int64_t* offsets;  ///< in memory; null if they are consecutive there
};

/// A transform by decimation in time. Each pass joins `radix` transforms into one, in place.
struct Passes {
  int64_t length;
  int count;
  const int* radices;
  /// For each pass, the `radix` roots of unity, and then `radix - 1` twiddle factors for each
  /// element of the transforms that it joins.
  const void* factors;
};

/// For Float32 or Float64. Strides count real numbers.
struct LaneLoops {
  int lanes;

  /// Between the buffer and a place in memory for each lane, `shift` further on.
  void (*enter)(const void* const* rows, int64_t shift, const Moves&, void* buffer);
  void (*leave)(void* const* rows, int64_t shift, const Moves&, const void* buffer);
  /// The same for the first `count` columns of a complex matrix.
  void (*enter_columns)(const void* first, int64_t stride, int count, const Moves&, void* buffer);
  void (*leave_columns)(void* first, int64_t stride, int count, const Moves&, const void* buffer);

  /// Multiplies the result by `scale`, and by a complex buffer of `turns` unless that is null.
  void (*transform)(const Passes&, double scale, const void* turns, void* buffer);
  /// Of rows of complex numbers in memory.
  void (*multiply)(const void* a, const void* b, int64_t count, void* out);
  /// Between the spectrum of `half` complex numbers and that of their parts as one real signal. It
  /// gives the elements from 1 to `half - 1`, and may work in place.
  void (*untangle)(const void* from, const void* factors, int64_t half, double scale, void* to);

  /// For column-major square matrices. Those with a result give the first lane that fails, or -1.
  struct Solvers {
    /// Leaves L and U, and the row that each changed places with. With `is_signed`, an exchange of
    /// rows negates one of them, which keeps the determinant.
    int (*eliminate)(int side, bool is_signed, void* matrix, void* pivots);
    void (*substitute)(int side, const void* matrix, const void* pivots, int columns, void* sides);
    int (*cholesky)(int side, void* matrix);
  } real, complex;
};

/// Those of the active instruction set, for a real or complex dtype.
const LaneLoops& lane_loops(DType dtype);

}  // namespace sinter::interpreter
