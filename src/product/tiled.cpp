#include "product/tiled.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "support/integers.hpp"
#include "support/tuning.hpp"

namespace sinter::product {
namespace {

using problem::kTermsOfAChain;
using tuning::kGroupRows;

int64_t pitch_for(int64_t elements, int64_t bytes) {
  return in_odd_lines(elements * bytes) / bytes;
}

// The left factor is packed as it lies, since the tiles take any strides.
bool lies_by_terms(const Matrices& m) { return m.rows.inner().left == 1 && m.rows.count() > 1; }

runtime::Buffer buffer_if(bool is_needed, int64_t bytes) {
  return is_needed ? runtime::Buffer(bytes) : runtime::Buffer();
}

int64_t panel_step_for(const Method& method, int64_t terms) {
  return pitch_for(terms * method.tile_columns, method.bytes);
}

}  // namespace

TiledBlocks::TiledBlocks(DType dtype, const Matrices& m, const Method& method)
    : dtype_(dtype),
      matrices_(m),
      method_(method),
      pitch_(pitch_for(method.block.columns, method.bytes)),
      left_rows_(m.rows, &Dim::left),
      left_terms_(m.terms, &Dim::left),
      right_columns_(m.columns, &Dim::right),
      right_terms_(m.terms, &Dim::right),
      out_rows_(m.rows, &Dim::out),
      out_columns_(m.columns, &Dim::out),
      packed_rows_(lies_by_terms(m) ? 1 : pitch_for(kTermsOfAChain, method.bytes)),
      packed_left_terms_(lies_by_terms(m) ? kGroupRows : 1),
      packed_right_terms_(method.tile_columns),
      collected_rows_(pitch_),
      left_(buffer_if(method.packs_left,
                      kGroupRows * pitch_for(kTermsOfAChain, method.bytes) * method.bytes)),
      right_(buffer_if(method.packs_right,
                       method.block.columns / method.tile_columns * method.bytes *
                           panel_step_for(method, std::min(method.packed_terms, m.terms.count())))),
      collected_(buffer_if(method.collects, method.block.rows * pitch_ * method.bytes)),
      suspended_(buffer_if(method.tile_terms < kTermsOfAChain,
                           std::min(method.block.rows, kGroupRows) * pitch_ * method.bytes)) {
  tiles_.suspended = suspended_.data();
  tiles_.pitch = pitch_;
  if (tiles_.suspended) tiles_.right_ahead = method.tile_terms * m.terms.inner().right;
}

void TiledBlocks::multiply(const Places& places, Range rows, Range columns, Range terms) {
  const int64_t bytes = method_.bytes;
  const Offsets left_rows = left_rows_.of(rows.first, rows.count),
                out_rows = out_rows_.of(rows.first, rows.count),
                sum_rows = method_.collects ? collected_rows_.of(0, rows.count) : out_rows;
  tiles_.out =
      method_.collects ? collected_.data() : places.out + (out_rows.base + columns.first) * bytes;
  for (int64_t done = 0; done < terms.count; done += method_.packed_terms) {
    const Range part{terms.first + done, std::min(method_.packed_terms, terms.count - done)};
    const Right right = right_of(places.right, columns, part);
    const Offsets left_terms = left_terms_.of(part.first, part.count);
    tiles_.right = right.first;
    tiles_.right_step = right.panel_step;
    // Long rows are best read from end to end, a few at a time.
    const int64_t group = part.count > kTermsOfAChain && matrices_.terms.is_contiguous(&Dim::left)
                              ? method_.tile_rows
                              : kGroupRows;
    for (int64_t row = 0; row < rows.count; row += group)
      for (int64_t term = 0; term < part.count; term += kTermsOfAChain) {
        const int64_t height = std::min(group, rows.count - row),
                      length = std::min(kTermsOfAChain, part.count - term);
        set_left(places.left, left_rows.part(row, height), left_terms.part(term, length));
        tiles_.out_rows = sum_rows.table + row;
        multiply_run(height, columns.count, right.terms + term, length,
                     done + term == 0 ? Tiles::Ending::Store : Tiles::Ending::Add);
      }
  }
  if (method_.collects)
    unpack({collected_.data(), dtype_, pitch_},
           {places.out, dtype_, out_rows, out_columns_.of(columns.first, columns.count)});
}

TiledBlocks::Right TiledBlocks::right_of(const char* factor, Range columns, Range terms) {
  const DType stored = matrices_.right.dtype;
  const int64_t width = method_.tile_columns;
  if (!method_.packs_right) {
    const Offsets offsets = right_terms_.of(terms.first, terms.count);
    return {factor + (offsets.base + columns.first) * element_size(stored), offsets.table, width};
  }
  const Packed panels{right_.data(), dtype_, width, width, panel_step_for(method_, terms.count)};
  if (const PackedPart wanted{factor, columns.first, terms.first};
      std::exchange(packed_, wanted) != wanted) {
    // Spare lanes are computed too, and a subnormal number in one could be slow.
    if (columns.count % method_.loops->lanes != 0)
      std::memset(panels.at(0, columns.count / width * width), 0,
                  terms.count * width * method_.bytes);
    pack({factor, stored, right_terms_.of(terms.first, terms.count),
          right_columns_.of(columns.first, columns.count)},
         panels);
  }
  return {panels.first, packed_right_terms_.of(0, terms.count).table, panels.panel_step};
}

void TiledBlocks::set_left(const char* factor, const Offsets& rows, const Offsets& terms) {
  if (!method_.packs_left) {
    tiles_.left = factor + (rows.base + terms.base) * method_.bytes;
    tiles_.left_rows = rows.table;
    tiles_.left_terms = terms.table;
    return;
  }
  const Offsets own_rows = packed_rows_.of(0, rows.count),
                own_terms = packed_left_terms_.of(0, terms.count);
  const DType stored = matrices_.left.dtype;
  if (lies_by_terms(matrices_))
    pack({factor, stored, terms, rows}, {left_.data(), dtype_, own_terms.stride});
  else
    pack({factor, stored, rows, terms}, {left_.data(), dtype_, own_rows.stride});
  tiles_.left = left_.data();
  tiles_.left_rows = own_rows.table;
  tiles_.left_terms = own_terms.table;
}

void TiledBlocks::multiply_run(int64_t rows, int64_t columns, const int64_t* right_terms,
                               int64_t terms, Tiles::Ending ending) {
  tiles_.right_terms = right_terms;
  for (int64_t done = 0; done < terms; done += tiles_.terms) {
    tiles_.terms = std::min(method_.tile_terms, terms - done);
    tiles_.resumes = done > 0;
    tiles_.ending = done + tiles_.terms < terms ? Tiles::Ending::Suspend : ending;
    multiply_rows(rows, columns);
    tiles_.left_terms += tiles_.terms;
    tiles_.right_terms += tiles_.terms;
  }
}

// A last strip of one or two rows would be slow, so it shares the rows of the one before it.
void TiledBlocks::multiply_rows(int64_t rows, int64_t columns) const {
  Tiles tiles = tiles_;
  const int64_t most = method_.tile_rows;
  while (rows > 0) {
    const int64_t strips = ceil_div(rows, most), rest = rows % most;
    const int64_t height = rest == 0 || strips > 2 ? most : ceil_div(rows, strips);
    tiles.down = rest != 0 && strips > 2 ? strips - 2 : rows / height;
    multiply_strips(tiles, height, columns);
    const int64_t done = tiles.down * height;
    tiles.left_rows += done;
    tiles.out_rows += done;
    if (tiles.suspended)
      tiles.suspended = static_cast<char*>(tiles.suspended) + done * pitch_ * method_.bytes;
    rows -= done;
  }
}

// After the whole tiles come ever narrower ones.
void TiledBlocks::multiply_strips(Tiles tiles, int64_t height, int64_t columns) const {
  const int lanes = method_.loops->lanes;
  const int64_t right_bytes =
      method_.packs_right ? method_.bytes : element_size(matrices_.right.dtype);
  const auto widest = static_cast<uint64_t>(method_.tile_columns / lanes);
  while (columns > 0) {
    const uint64_t vectors = std::bit_floor(std::min<uint64_t>(ceil_div(columns, lanes), widest));
    const auto width = static_cast<int64_t>(vectors) * lanes;
    tiles.across = vectors == widest ? std::max<int64_t>(columns / width, 1) : 1;
    tiles.last_lanes = lanes - static_cast<int>(std::max<int64_t>(width - columns, 0));
    tiles.overlap = method_.packs_right ? 0 : lanes - tiles.last_lanes;
    method_.loops->tiles[height - 1][std::countr_zero(vectors)](tiles);
    const int64_t done = tiles.across * width;
    if ((columns -= done) <= 0) return;
    tiles.right = static_cast<const char*>(tiles.right) +
                  (vectors == widest ? tiles.across * tiles.right_step : width) * right_bytes;
    tiles.out = static_cast<char*>(tiles.out) + done * method_.bytes;
    if (tiles.suspended)
      tiles.suspended = static_cast<char*>(tiles.suspended) + done * method_.bytes;
  }
}

}  // namespace sinter::product
