// The order in which a reduction combines its terms, which fixes the bits of a float sum.
//
// It follows from the operand's sizes and strides alone. Dimensions are reduced one at a time:
//
// - Unrolled: the few terms are combined in order.
// - Serial: `run` terms at a time are combined in order, in their own type.
// - Lanes: the same, but a run goes through the 32 accumulators of kernel::Prim::Accumulate.
// - Tree: what Lanes does with a single run, as nested loops that take one term at a time.
//
// The totals of the runs in a `chunk` of terms are combined in order in Float64, and then those of
// the chunks. Threads share the work at chunks, so their number cannot matter.
#pragma once

#include <cstdint>

#include "plan/problem.hpp"
#include "runtime/allocator.hpp"

namespace sinter::plan {

/// An innermost dimension up to this size is unrolled, not vectorized: always if it is reduced,
/// else up to the second size.
inline constexpr int64_t kMaxUnrolledTerms = 8, kMaxUnrolledChannels = 4;
/// Fewer elements than this along an axis do not fill a vector.
inline constexpr int64_t kVectorWorthy = 16;

/// The recipes of the nodes that together reduce `dims`, first to last. Sizes of 1 need none.
runtime::PooledVector<Recipe> reduction_levels(const Layout& operand, DType dtype,
                                               kernel::Combine combine, uint64_t dims);

/// Whether another order could give other bits.
bool order_matters(DType dtype, kernel::Combine combine);

/// The dtype in which the totals of runs are combined.
DType total_dtype(DType dtype, kernel::Combine combine);

}  // namespace sinter::plan
