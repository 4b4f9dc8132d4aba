#include "product/method.hpp"

#include <algorithm>
#include <cstdlib>

#include "native/host.hpp"
#include "support/integers.hpp"
#include "support/tuning.hpp"

namespace sinter::product {
namespace {

using interpreter::ProductLoops;
using problem::kTermsOfAChain;

// Blocks of about equal length, each a multiple of `grain`.
int64_t even_length(int64_t length, int64_t most, int64_t grain) {
  return round_up(ceil_div(length, ceil_div(length, std::max(most, grain))), grain);
}

int64_t bytes_between_terms(const Matrices& m, const Factor& factor, Side side) {
  return std::abs(m.terms.inner().*side) * element_size(factor.dtype);
}

bool needs_packing(DType dtype, const Matrices& m, int64_t lanes) {
  if (!m.columns.is_contiguous(&Dim::right) || m.columns.count() < lanes) return true;
  if (m.right.dtype != dtype) return m.rows.count() > ProductLoops::kMostDotRows;
  return m.rows.count() > tuning::kMostUnpackedRows &&
         bytes_between_terms(m, m.right, &Dim::right) > tuning::kNearTermBytes / 2;
}

// Whether the windows of a tile's rows fall into so few sets of the cache that they evict each
// other.
bool is_crowded(const Matrices& m) {
  const auto is_aligned = [&](const Dims& dims) {
    const int64_t bytes = dims.inner().left * element_size(m.left.dtype);
    return bytes != 0 && bytes % tuning::kCrowdingBytes == 0;
  };
  return is_aligned(m.rows) && is_aligned(m.terms);
}

// The time to copy an element between two dimensions, of which `along` is to be contiguous.
double copying_time(const Dim& along, const Dim& across, Side side) {
  const auto time_at = [](double rate, int64_t stretch) {
    return std::min(rate + tuning::kStartOfACopyTime / static_cast<double>(stretch),
                    tuning::kPickTime);
  };
  if (along.*side == 1) return time_at(tuning::kCopyTime, along.size / 2 + 1);
  return across.*side == 1 ? time_at(tuning::kTurnTime, 2 * std::min(along.size, across.size))
                           : tuning::kPickTime;
}

}  // namespace

Method::Method(DType dtype, const Matrices& m)
    : bytes(element_size(dtype)), loops(interpreter::product_loops(dtype, m.right.dtype)) {
  const int64_t rows = m.rows.count(), columns = m.columns.count(), terms = m.terms.count();
  packs_right = needs_packing(dtype, m, loops->lanes);
  if (packs_right) loops = interpreter::product_loops(dtype, dtype);
  // Terms that lie a power of two apart would all fall into a few sets of the cache.
  packs_left = m.left.dtype != dtype ||
               (bytes_between_terms(m, m.left, &Dim::left) > tuning::kNearTermBytes &&
                m.rows.inner().left == 1 && rows > ProductLoops::kMostRows && terms > 8);
  collects = !m.columns.is_contiguous(&Dim::out);

  tile_rows = std::min<int64_t>(rows, ProductLoops::kMostRows);
  while (!loops->tiles[tile_rows - 1][1]) --tile_rows;
  int width = ProductLoops::kWidths - 1;
  while (!loops->tiles[tile_rows - 1][width] || (loops->lanes << width) >= 2 * columns) {
    if (--width == 0) break;
  }
  tile_columns = int64_t{loops->lanes} << width;

  const bool streams = !packs_right && terms > tuning::kTermsAtATime &&
                       bytes_between_terms(m, m.right, &Dim::right) > tuning::kNearTermBytes;
  const bool waits_for_memory =
      streams && rows == 1 &&
      terms * columns > native::host_caches().shared / element_size(m.right.dtype);
  tile_terms = !streams           ? kTermsOfAChain
               : waits_for_memory ? tuning::kTermsAtATimeFromMemory
                                  : tuning::kTermsAtATime;
  int64_t most_columns = streams ? tuning::kSuspendedBytes / bytes / rows
                                 : tuning::kPackedBytes / bytes / std::min(terms, kTermsOfAChain);
  if (collects)
    most_columns =
        std::min(most_columns, tuning::kCollectedBytes / bytes / std::min(rows, kTermsOfAChain));
  block.columns =
      even_length(columns, std::min(most_columns, tuning::kMostBlockColumns), tile_columns);
  // Each block packs the right factor anew, so the more terms there are the more rows it needs.
  const int64_t collected_rows = std::max(tuning::kCollectedBytes / bytes / block.columns,
                                          std::min(terms, 2 * kTermsOfAChain));
  block.rows = even_length(rows, std::min(collects ? collected_rows : rows, tuning::kMostBlockRows),
                           tile_rows);
  packed_terms =
      std::max<int64_t>(tuning::kPackedBytes / bytes / block.columns / kTermsOfAChain, 1) *
      kTermsOfAChain;
}

double Method::time(const Matrices& m) const {
  const auto real = [](int64_t count) { return static_cast<double>(count); };
  const int64_t lanes = loops->lanes, vectors = ceil_div(m.columns.count(), lanes);
  const double rows = real(m.rows.count()), columns = real(m.columns.count()),
               terms = real(m.terms.count()), scale = real(bytes) / 4;
  const double down = real(ceil_div(m.rows.count(), block.rows)),
               across = real(ceil_div(m.columns.count(), block.columns));
  // A tile with few sums takes as long as one with more.
  const int64_t wide = tile_columns / lanes;
  const auto tile_time = [&](int64_t width) {
    return width == 0 ? 0
                      : real(std::max(tile_rows * width, tuning::kSumsInFlight)) / real(tile_rows);
  };
  const bool is_scattered = !packs_right && !m.terms.is_even(&Dim::right);
  double time = (is_crowded(m) && !packs_left ? 2 : 1) *
                    (is_scattered ? tuning::kScatteredFmaTime : tuning::kFmaTime) * rows *
                    (terms + 4) *
                    (real(vectors / wide) * tile_time(wide) + tile_time(vectors % wide)) +
                tuning::kBlockTime * down * across;
  const Dim row = m.rows.inner(), column = m.columns.inner(), term = m.terms.inner();
  time += scale * terms * columns * down *
          (packs_right ? copying_time(column, term, &Dim::right) : tuning::kCopyTime / 3);
  if (packs_left)
    time += scale * terms * rows * across *
            std::min(copying_time(row, term, &Dim::left), copying_time(term, row, &Dim::left));
  if (collects) time += scale * rows * columns * copying_time(column, row, &Dim::out);
  return time * real(m.batch.count());
}

}  // namespace sinter::product
