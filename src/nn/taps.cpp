#include "nn/taps.hpp"

#include <sinter/elementwise.hpp>
#include <vector>

#include "tensor/compose.hpp"

namespace sinter::nn {
namespace {

Tensor look_up(const char* op, const Tensor& x, std::span<const Taps> all, IntList sizes) {
  std::vector<graph::Coordinate> coordinates(sizes.size());
  for (size_t dim = 0; dim < coordinates.size(); ++dim) coordinates[dim].dim = all.size() + dim;
  for (size_t i = 0; i < all.size(); ++i) {
    sizes.insert(i, all[i].places.size(0));
    coordinates[all[i].dim] = {all[i].dim, all[i].places};
  }
  return graph::lookup(op, x, coordinates, false, make_layout(op, sizes));
}

// The weights are multiplied together within one node, so that their product is never stored.
Tensor weighted(const Tensor& terms, std::span<const Taps> all) {
  const Tensor& last = all.back().weights;
  if (all.size() == 1) return terms * last;
  if (all.size() == 2) return terms * (all[0].weights * last);
  return terms * (all[0].weights * all[1].weights * last);
}

}  // namespace

Tensor sum_of_taps(const char* op, const Tensor& x, std::span<const Taps> all,
                   const IntList& sizes) {
  Tensor terms = look_up(op, x, all, sizes);
  for (const Taps& taps : all)
    if (taps.present.defined()) terms = where(taps.present, terms, 0);
  if (const Tensor& weights = all[0].weights; weights.defined())
    terms = graph::reduce(weighted(terms.to(weights.dtype()), all), kernel::Combine::Sum,
                          (uint64_t{1} << all.size()) - 1);
  return detail::reshape_result(op, terms, sizes, terms.dtype());
}

}  // namespace sinter::nn
