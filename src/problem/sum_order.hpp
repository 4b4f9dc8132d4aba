// The order in which a reduction combines its terms, which fixes the bits of a float sum.
//
// Nothing here is tuning: tests/problem/sum_order_test.cpp pins the bits, and users rely on them.
//
// The order follows from the operand's sizes and from the order of its dimensions in memory, which
// are the same fused or not. Dimensions are reduced in phases, from the innermost outwards. A phase
// goes through its terms in one of three ways:
//
// - Few: they are combined in order, in their own type.
// - Serial: the same, for a `run` of terms at a time.
// - Lanes: a run goes through the 32 accumulators of kernel::Prim::Accumulate.
//
// The totals of the runs in a `chunk` are combined in order in Float64, and then those of the
// chunks. Threads share the work at chunks, so their number cannot matter.
#pragma once

#include <cstdint>
#include <sinter/dtype.hpp>
#include <vector>

#include "kernel/program.hpp"
#include "problem/shape.hpp"

namespace sinter::problem {

enum class Order : uint8_t { Few, Serial, Lanes };

struct Phase {
  Order order;
  /// Outermost first. Only Lanes has several, which it goes through as if they were one.
  IntList dims;
  Size run = 0, chunk = 0;  ///< in steps along the first of `dims`
};

/// The phases that together reduce `dims`, first to last. Sizes of 1 need none.
std::vector<Phase> phases_of(const Shape& operand, uint64_t dims);

/// Whether another order could give other bits.
bool order_matters(DType dtype, kernel::Combine combine);

/// The dtype in which the totals of runs are combined.
DType total_dtype(DType dtype, kernel::Combine combine);

}  // namespace sinter::problem
