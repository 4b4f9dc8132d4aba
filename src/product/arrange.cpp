// Choosing which factor of a product lies in the lanes.
#include <algorithm>
#include <cmath>

#include "product/dotted.hpp"
#include "product/tuning.hpp"

namespace sinter::product {
namespace {

Dim exchanged(Dim dim) { return {dim.size, dim.right, dim.left, dim.out}; }

// With `by_lines`, only the innermost dimension of the right factor makes columns. That spares
// packing, as for the lines of an image under a filter.
Matrices matrices_of(const Product& product, bool exchanges, bool by_lines) {
  Matrices m{exchanges ? product.right : product.left,
             exchanges ? product.left : product.right,
             {},
             {},
             {},
             {}};
  runtime::PooledVector<Dim> kept;
  for (const Dim& dim : product.kept) kept.push_back(exchanges ? exchanged(dim) : dim);
  std::ranges::sort(kept, {}, [](const Dim& dim) { return -std::abs(dim.out); });
  Dims columns;
  for (const Dim& dim : kept)
    ((dim.left == 0) == (dim.right == 0) ? m.batch : dim.right == 0 ? m.rows : columns).add(dim);
  for (const Dim& dim : columns.all())
    (by_lines && &dim != &columns.all().back() ? m.batch : m.columns).add(dim);
  for (const Dim& dim : product.summed) m.terms.add(exchanges ? exchanged(dim) : dim);
  return m;
}

}  // namespace

void seal(Product& product) {
  product.nanoseconds = INFINITY;
  const auto consider = [&](Matrices m, double time) {
    if (time >= product.nanoseconds) return;
    product.nanoseconds = time;
    product.matrices = std::move(m);
  };
  for (const bool exchanges : {false, true}) {
    const Matrices m = matrices_of(product, exchanges, false);
    if (product.order == problem::ProductOrder::Dealt) {
      // One of the factors is contiguous, unless a recording was resized, and then nothing runs.
      const bool suits =
          m.terms.is_contiguous(&Dim::right) &&
          (m.columns.count() >= m.rows.count() || !m.terms.is_contiguous(&Dim::left));
      if (suits || (exchanges && std::isinf(product.nanoseconds)))
        consider(m, DottedBlocks::time(product.dtype, m));
      continue;
    }
    consider(m, Method(product.dtype, m).time(m));
    if (m.columns.all().size() < 2) continue;
    const Matrices lines = matrices_of(product, exchanges, true);
    consider(lines, Method(product.dtype, lines).time(lines));
  }
  product.nanoseconds += tuning::kProductTime;
}

}  // namespace sinter::product
