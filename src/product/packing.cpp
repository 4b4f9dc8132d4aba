#include "product/packing.hpp"

#include <algorithm>
#include <cstring>

#include "interpreter/interpreter.hpp"

namespace sinter::product {
namespace {

// Calls `visit(first, count)` with the parts of some columns that each lie in one panel.
template <class Visit>
void for_each_panel(const Packed& packed, int64_t first, int64_t count, Visit visit) {
  for (const int64_t end = first + count; first < end; first += count) {
    count = std::min(end - first, packed.panel - first % packed.panel);
    visit(first, count);
  }
}

void pack_by_rows(const Grid<const char>& from, const Packed& to) {
  const auto convert = interpreter::product_loops(to.dtype, from.dtype)->convert;
  const auto copy = [&](int64_t first, int64_t count) {
    convert({from.origin + (from.rows.base + from.columns[first]) * element_size(from.dtype),
             from.rows.table, from.columns.stride, to.at(0, first), to.pitch, from.rows.count,
             count, to.panel, to.panel_step});
  };
  from.columns.for_each_stretch([&](int64_t first, int64_t count) {
    const int64_t head = first % to.panel == 0 ? 0 : std::min(count, to.panel - first % to.panel);
    if (head > 0) copy(first, head);
    if (head < count) copy(first + head, count - head);
  });
}

// Columns that are even, contiguous and of the right dtype need only be transposed.
void turn(const Grid<const char>& from, const Packed& to) {
  const auto bytes = static_cast<int>(element_size(to.dtype));
  for_each_panel(to, 0, from.columns.count, [&](int64_t first, int64_t count) {
    interpreter::transpose(bytes, from.at(0, first), from.columns.stride, to.at(0, first), to.pitch,
                           from.rows.count, count);
  });
}

// Others are first made so, a few at a time.
void gather_and_turn(const Grid<const char>& from, const Packed& to) {
  constexpr int64_t kRows = 256, kColumns = 16, kPitch = kRows + 16;
  alignas(64) char scratch[kColumns * kPitch * sizeof(double)];
  const Packed gathered{scratch, to.dtype, kPitch};
  const auto bytes = static_cast<int>(element_size(to.dtype));
  for_each_panel(to, 0, from.columns.count, [&](int64_t start, int64_t length) {
    for (int64_t column = start; column < start + length; column += kColumns)
      for (int64_t row = 0; row < from.rows.count; row += kRows) {
        const Offsets columns =
                          from.columns.part(column, std::min(kColumns, start + length - column)),
                      rows = from.rows.part(row, std::min(kRows, from.rows.count - row));
        pack_by_rows({from.origin, from.dtype, columns, rows}, gathered);
        interpreter::transpose(bytes, scratch, kPitch, to.at(row, column), to.pitch, rows.count,
                               columns.count);
      }
  });
}

template <class T>
void scatter(const Packed& from, const Grid<char>& to) {
  for (int64_t row = 0; row < to.rows.count; ++row) {
    const T* const sums = reinterpret_cast<const T*>(from.first) + row * from.pitch;
    T* const out = reinterpret_cast<T*>(to.origin) + to.rows[row] + to.columns.base;
    for (int64_t i = 0; i < to.columns.count; ++i) out[to.columns.table[i]] = sums[i];
  }
}

}  // namespace

void pack(const Grid<const char>& from, const Packed& to) {
  if (from.columns.stride == 1 || from.rows.stride != 1 || from.rows.count < 4)
    return pack_by_rows(from, to);
  if (from.dtype == to.dtype && from.rows.is_even && from.columns.is_even) return turn(from, to);
  gather_and_turn(from, to);
}

void unpack(const Packed& from, const Grid<char>& to) {
  const auto bytes = static_cast<int>(element_size(to.dtype));
  if (to.columns.stride != 1 && to.rows.stride != 1)
    return bytes == 4 ? scatter<uint32_t>(from, to) : scatter<uint64_t>(from, to);
  to.columns.for_each_stretch([&](int64_t column, int64_t columns) {
    if (to.columns.stride == 1) {
      for (int64_t row = 0; row < to.rows.count; ++row)
        std::memcpy(to.at(row, column), from.at(row, column), columns * bytes);
      return;
    }
    to.rows.for_each_stretch([&](int64_t row, int64_t rows) {
      interpreter::transpose(bytes, from.at(row, column), from.pitch, to.at(row, column),
                             to.columns.stride, columns, rows);
    });
  });
}

}  // namespace sinter::product
