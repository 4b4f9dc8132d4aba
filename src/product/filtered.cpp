#include "product/filtered.hpp"

#include <algorithm>

#include "product/packing.hpp"
#include "support/integers.hpp"
#include "support/tuning.hpp"

namespace sinter::product {
namespace {

bool shares_weights(const Matrices& m) { return m.columns.inner().right == 0; }

}  // namespace

FilteredBlocks::FilteredBlocks(DType dtype, const Matrices& m)
    : dtype_(dtype),
      matrices_(m),
      pitch_(round_up(block_for(m).columns, tuning::kLanes)),
      filter_(interpreter::product_loops(dtype, dtype)
                  ->filters[shares_weights(m) ? m.columns.inner().left : 0]),
      left_rows_(m.rows, &Dim::left),
      left_terms_(m.terms, &Dim::left),
      right_columns_(m.columns, &Dim::right),
      right_terms_(m.terms, &Dim::right),
      out_rows_(m.rows, &Dim::out),
      packed_terms_(pitch_) {
  if (!shares_weights(m)) right_ = runtime::Buffer(m.terms.count() * pitch_ * element_size(dtype));
}

Block FilteredBlocks::block_for(const Matrices& m) {
  const int64_t most = shares_weights(m) ? tuning::kMostBlockColumns : tuning::kMostFilterChannels;
  return {std::min(m.rows.count(), tuning::kMostBlockRows), std::min(m.columns.count(), most)};
}

double FilteredBlocks::time(DType dtype, const Matrices& m) {
  const auto real = [](int64_t count) { return static_cast<double>(count); };
  const int64_t lanes = interpreter::product_loops(dtype, dtype)->lanes;
  const double vectors =
      real(round_up(m.rows.count(), 4)) * real(round_up(ceil_div(m.columns.count(), lanes), 2));
  return real(m.batch.count()) *
         (tuning::kBlockTime +
          vectors * real(m.terms.count() * m.columns.inner().left + 4) * tuning::kScatteredFmaTime);
}

void FilteredBlocks::multiply(const Places& places, Range rows, Range columns, Range terms) {
  const int64_t bytes = element_size(dtype_);
  const Offsets left_rows = left_rows_.of(rows.first, rows.count),
                out_rows = out_rows_.of(rows.first, rows.count);
  Offsets right_terms = right_terms_.of(0, terms.count);
  const char* right = places.right;
  if (right_.data()) {
    const Offsets own = right_columns_.of(columns.first, columns.count);
    if (const std::pair wanted(right, columns.first); std::exchange(packed_, wanted) != wanted)
      pack({right, dtype_, right_terms, own}, {right_.data(), dtype_, pitch_});
    right = right_.data();
    right_terms = packed_terms_.of(0, terms.count);
  }
  filter_({places.left + (left_rows.base + columns.first * matrices_.columns.inner().left) * bytes,
           left_rows.table, left_terms_.of(0, terms.count).table, right, right_terms.table,
           places.out + (out_rows.base + columns.first) * bytes, out_rows.table, terms.count,
           rows.count, columns.count});
}

}  // namespace sinter::product
