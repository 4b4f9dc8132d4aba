#include "tensor/shared_scatter.hpp"

#include <sinter/factories.hpp>

#include "fuse/recording.hpp"
#include "rules/promotion.hpp"
#include "support/integers.hpp"
#include "support/tuning.hpp"

namespace sinter::detail {
namespace {

using kernel::Combine;

bool is_free_of_order(const graph::Updates& updates) {
  return updates.combine == Combine::Min || updates.combine == Combine::Max ||
         (updates.combine == Combine::Sum && rules::is_integral(updates.values.dtype()));
}

// The planner might store any other that is read in two pieces.
bool can_be_cut(const Tensor& t) { return t.dim() == 1 && graph::is_plain_map(t); }

}  // namespace

bool is_worth_sharing(const Tensor& base, const graph::Updates& updates) {
  const int64_t count = updates.values.numel();
  if (count < tuning::kFewestSharedValues || base.dim() != 1 || !is_free_of_order(updates) ||
      base.numel() > count / (tuning::kScatterParts * tuning::kValuesToAnElement))
    return false;
  const Tensor& index = updates.coordinates[0].index;
  return index.defined() && index.numel() == count && can_be_cut(index) &&
         can_be_cut(updates.values) && !fuse::works_with_bundles();
}

Tensor scatter_in_parts(const char* op, const Tensor& base, const graph::Updates& updates) {
  const auto& [values, coordinates, combine, wrap] = updates;
  const auto& [named_dim, index] = coordinates[0];
  const int64_t length = base.numel(), rest = values.numel() % tuning::kScatterParts;
  const auto in_parts = [&](const Tensor& t) {
    return t.slice(0, rest).view({tuning::kScatterParts, 1, -1});
  };

  // Each part has more rows than the one that it writes. They keep it apart from the next.
  const int64_t rows = 1 + ceil_div(tuning::kGapBytes, length * base.element_size());
  const bool sums = combine == Combine::Sum;
  const graph::Coordinate of_parts[] = {{0, {}}, {1, {}}, {named_dim, in_parts(index)}};
  const Tensor parts = graph::scatter(op, sums ? zeros({length}, base.dtype()) : base,
                                      {in_parts(values), of_parts, combine, wrap},
                                      make_layout(op, {tuning::kScatterParts, rows, length}));
  Tensor total = graph::reduce(parts, combine, 0b11).view(length);
  if (sums) total = total + base;
  if (rest == 0) return total;
  const graph::Coordinate of_rest[] = {{named_dim, index.slice(0, 0, rest)}};
  return graph::scatter(op, total, {values.slice(0, 0, rest), of_rest, combine, wrap},
                        make_layout(op, length));
}

}  // namespace sinter::detail
