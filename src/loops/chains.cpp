#include "loops/chains.hpp"

#include "loops/identities.hpp"
#include "problem/sum_order.hpp"

namespace sinter::loops {

// In lanes, the terms go through the accumulators of kernel::Prim::Accumulate.
int chain_of(Dataflow& flow, std::span<const int> terms, kernel::Combine combine,
             Traversal traversal, DType dtype) {
  const auto pair = [&](int total, int next) {
    return add_simplified(flow, {.is = Term::Is::Pair,
                                 .dtype = flow[next].dtype,
                                 .operands = {total, next, -1, -1},
                                 .combine = combine});
  };
  const bool has_lanes = traversal != Traversal::Serial && problem::order_matters(dtype, combine);
  const size_t count = std::min<size_t>(has_lanes ? kernel::kAccumulators : 1, terms.size());
  List<int> totals(count, -1);
  for (size_t i = 0; i < terms.size(); ++i) totals[i % count] = pair(totals[i % count], terms[i]);
  for (size_t half = kernel::kAccumulators / 2; half > 0; half /= 2)
    for (size_t i = 0; i < half && i + half < count; ++i)
      totals[i] = pair(totals[i], totals[i + half]);
  return add_simplified(
      flow, {.is = Term::Is::Convert, .dtype = dtype, .operands = {totals[0], -1, -1, -1}});
}

}  // namespace sinter::loops
