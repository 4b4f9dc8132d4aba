#include "nn/taps.hpp"

#include <sinter/elementwise.hpp>
#include <vector>

#include "tensor/compose.hpp"

namespace sinter::nn {
namespace {

// A view of one of the tensors of taps number `i`, with a dimension for each of `count` such taps.
Tensor among(size_t count, size_t i, const Tensor& own) {
  IntList sizes = own.sizes();
  for (size_t other = 0; other < count; ++other)
    if (other != i) sizes.insert(other, 1);
  return own.view(sizes);
}

Tensor look_up(const char* op, const Tensor& x, std::span<const Taps> all, IntList sizes) {
  std::vector<graph::Coordinate> coordinates(sizes.size());
  for (size_t dim = 0; dim < coordinates.size(); ++dim) coordinates[dim].dim = all.size() + dim;
  for (size_t i = 0; i < all.size(); ++i) {
    sizes.insert(i, all[i].places.size(0));
    coordinates[all[i].dim] = {all[i].dim, among(all.size(), i, all[i].places)};
  }
  return graph::lookup(op, x, coordinates, false, make_layout(op, sizes));
}

}  // namespace

Tensor sum_of_taps(const char* op, const Tensor& x, std::span<const Taps> all,
                   const IntList& sizes) {
  Tensor terms = look_up(op, x, all, sizes);
  for (size_t i = 0; i < all.size(); ++i)
    if (all[i].present.defined()) terms = where(among(all.size(), i, all[i].present), terms, 0);
  for (size_t i = all.size(); i-- > 0;) {
    const Tensor& weights = all[i].weights;
    if (!weights.defined()) continue;
    terms = terms.to(weights.dtype()) * among(all.size(), i, weights);
    terms = graph::reduce(terms, kernel::Combine::Sum, uint64_t{1} << i);
  }
  return detail::reshape_result(op, terms, sizes, terms.dtype());
}

}  // namespace sinter::nn
