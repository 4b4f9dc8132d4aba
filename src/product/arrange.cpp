// Choosing which factor of a product lies in the lanes.
#include <algorithm>
#include <cmath>

#include "product/dotted.hpp"
#include "product/filtered.hpp"
#include "support/tuning.hpp"

namespace sinter::product {
namespace {

Dim exchanged(Dim dim) { return {dim.size, dim.right, dim.left, dim.out}; }

// Which dimensions make the columns.
enum class Lanes : uint8_t {
  OfRight,   // all that move the right factor alone
  OfALine,   // the innermost of those, which spares packing the lines of an image
  OfResult,  // the result's innermost, whatever it moves
};

Matrices matrices_of(const Product& product, bool exchanges, Lanes lanes) {
  Matrices m{exchanges ? product.right : product.left,
             exchanges ? product.left : product.right,
             {},
             {},
             {},
             {}};
  runtime::PooledVector<Dim> kept;
  for (const Dim& dim : product.kept)
    if (dim.size > 1) kept.push_back(exchanges ? exchanged(dim) : dim);
  std::ranges::sort(kept, {}, [](const Dim& dim) { return -std::abs(dim.out); });
  if (lanes == Lanes::OfResult && !kept.empty()) {
    m.columns.add(kept.back());
    kept.pop_back();
  }
  Dims columns;
  for (const Dim& dim : kept)
    ((dim.left == 0) == (dim.right == 0) ? m.batch : dim.right == 0 ? m.rows : columns).add(dim);
  for (const Dim& dim : columns.all()) {
    const bool is_in_lanes =
        lanes == Lanes::OfRight || (lanes == Lanes::OfALine && &dim == &columns.all().back());
    (is_in_lanes ? m.columns : m.batch).add(dim);
  }
  for (const Dim& dim : product.summed) m.terms.add(exchanges ? exchanged(dim) : dim);
  return m;
}

class Arranger {
 public:
  explicit Arranger(Product& product) : product_(product) { product.nanoseconds = INFINITY; }

  // One of the factors is contiguous, unless a recording was resized, and then nothing runs.
  void try_dots(bool exchanges) {
    const Matrices m = matrices_of(product_, exchanges, Lanes::OfRight);
    const bool suits = m.terms.is_contiguous(&Dim::right) &&
                       (m.columns.count() >= m.rows.count() || !m.terms.is_contiguous(&Dim::left));
    if (suits || (exchanges && std::isinf(product_.nanoseconds)))
      consider(Loops::Dots, m, DottedBlocks::time(product_.dtype, m));
  }

  void try_tiles(bool exchanges) {
    for (const Lanes lanes : {Lanes::OfRight, Lanes::OfALine}) {
      const Matrices m = matrices_of(product_, exchanges, lanes);
      consider(Loops::Tiles, m, Method(product_.dtype, m).time(m));
      if (m.columns.all().size() < 2) return;
    }
  }

  void try_a_filter(bool exchanges) {
    const auto is_along_lanes = [&](const Dim& dim) {
      return FilteredBlocks::can_follow(exchanges ? exchanged(dim) : dim);
    };
    if (product_.left.dtype != product_.dtype || product_.right.dtype != product_.dtype ||
        std::ranges::none_of(product_.kept, is_along_lanes))
      return;
    const Matrices m = matrices_of(product_, exchanges, Lanes::OfResult);
    // With weights that all lanes share, and no window, it is a matrix product of one row.
    if (m.terms.count() <= problem::kTermsOfAChain &&
        (m.rows.count() > 1 || m.columns.inner().right != 0))
      consider(Loops::Filter, m, FilteredBlocks::time(product_.dtype, m));
  }

 private:
  void consider(Loops loops, const Matrices& matrices, double time) {
    if (time >= product_.nanoseconds) return;
    product_.loops = loops;
    product_.matrices = matrices;
    product_.nanoseconds = time;
  }

  Product& product_;
};

}  // namespace

void seal(Product& product) {
  Arranger arranger(product);
  for (const bool exchanges : {false, true}) {
    if (product.order == problem::ProductOrder::Dealt) {
      arranger.try_dots(exchanges);
      continue;
    }
    arranger.try_tiles(exchanges);
    arranger.try_a_filter(exchanges);
  }
  product.nanoseconds += tuning::kProductTime;
}

}  // namespace sinter::product
