// A sum in the order of problem/sum_order.hpp, by scalar loops that know nothing of the planner.
#pragma once

#include <sinter/sinter.hpp>

namespace sinter::test {

/// As `sum(x, dims, true)`, for Float32 and Float64.
Tensor plain_sum(const Tensor& x, const IntList& dims = {});

}  // namespace sinter::test
