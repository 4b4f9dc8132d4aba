#include "product/dotted.hpp"

#include <algorithm>

#include "product/packing.hpp"
#include "support/check.hpp"
#include "support/integers.hpp"
#include "support/tuning.hpp"

namespace sinter::product {

using interpreter::ProductLoops;

DottedBlocks::DottedBlocks(DType dtype, const Matrices& m)
    : dtype_(dtype),
      matrices_(m),
      loops_(*interpreter::product_loops(dtype, m.right.dtype)),
      pitch_(round_up(std::min(m.terms.count(), problem::kTermsOfAChunk), 16) + 16),
      left_rows_(m.rows, &Dim::left),
      left_terms_(m.terms, &Dim::left),
      right_columns_(m.columns, &Dim::right),
      out_rows_(m.rows, &Dim::out),
      out_columns_(m.columns, &Dim::out),
      packed_rows_(pitch_) {
  SINTER_ASSERT(m.terms.is_contiguous(&Dim::right));
  if (m.left.dtype != dtype || !m.terms.is_contiguous(&Dim::left))
    left_ = runtime::Buffer(block_for(dtype, m).rows * pitch_ * element_size(dtype));
}

// If the left rows take several passes, the right ones must stay in the cache between those.
Block DottedBlocks::block_for(DType dtype, const Matrices& m) {
  const int64_t rows = std::min<int64_t>(m.rows.count(), ProductLoops::kMostDotRows);
  const int64_t cached = tuning::kCollectedBytes / element_size(m.right.dtype) / m.terms.count();
  const int64_t most = interpreter::product_loops(dtype, m.right.dtype)->dots[rows - 1]
                           ? tuning::kMostDotRows
                           : std::clamp(cached / 12 * 12, int64_t{12}, tuning::kMostDotRows);
  return {rows, std::min(m.columns.count(), most)};
}

double DottedBlocks::time(DType dtype, const Matrices& m) {
  const auto real = [](int64_t count) { return static_cast<double>(count); };
  const double vectors = real(m.terms.count() * element_size(dtype)) / tuning::kVectorBytes;
  return real(m.batch.count()) *
         (tuning::kBlockTime + real(m.columns.count()) * real(m.rows.count() + 1) *
                                   (vectors + tuning::kSumsInFlight) * tuning::kFmaTime);
}

void DottedBlocks::multiply(const Places& places, Range rows, Range columns, Range terms) {
  const int64_t bytes = element_size(dtype_);
  Offsets left_rows = left_rows_.of(rows.first, rows.count);
  const char* left = left_.data();
  if (left) {
    pack({places.left, matrices_.left.dtype, left_rows, left_terms_.of(terms.first, terms.count)},
         {left_.data(), dtype_, pitch_});
    left_rows = packed_rows_.of(0, rows.count);
  } else {
    left = places.left + (left_rows.base + terms.first) * bytes;
  }
  const Offsets right = right_columns_.of(columns.first, columns.count),
                out_rows = out_rows_.of(rows.first, rows.count),
                out_columns = out_columns_.of(columns.first, columns.count);
  for (int64_t row = 0, height = 0; row < rows.count; row += height) {
    for (height = rows.count - row; !loops_.dots[height - 1];) height = ceil_div(height, 2);
    loops_.dots[height - 1](
        {left, left_rows.table + row,
         places.right + (right.base + terms.first) * element_size(matrices_.right.dtype),
         right.table, places.out + (out_rows.base + out_columns.base) * bytes, out_rows.table + row,
         out_columns.table, terms.count, columns.count});
  }
}

}  // namespace sinter::product
