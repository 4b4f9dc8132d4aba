#include "product/symmetry.hpp"

#include <algorithm>

#include "interpreter/interpreter.hpp"
#include "support/tuning.hpp"

namespace sinter::product {

bool is_symmetric(const Matrices& m, const Places& places) {
  const auto moves_alike = [](const Dim& dim) { return dim.left == dim.right; };
  const Dim row = m.rows.inner(), column = m.columns.inner();
  return places.left == places.right && m.left.dtype == m.right.dtype &&
         row.size >= 2 * tuning::kSymmetricStripColumns &&
         m.terms.count() >= tuning::kFewestSymmetricTerms && m.rows.count() == row.size &&
         m.columns.count() == row.size && column.size == row.size && row.left == column.right &&
         std::min(row.out, column.out) == 1 && std::ranges::all_of(m.terms.all(), moves_alike) &&
         std::ranges::all_of(m.batch.all(), moves_alike);
}

void mirror(const Matrices& m, int64_t element_bytes, int64_t width, char* out) {
  const int64_t size = m.rows.count(), down = m.rows.inner().out, across = m.columns.inner().out;
  for (int64_t matrix = 0; matrix < m.batch.count(); ++matrix)
    for (int64_t first = 0, end = width; end < size; first = end, end += width) {
      const auto at = [&](int64_t row, int64_t column) {
        return out +
               (m.batch.offset(&Dim::out, matrix) + row * down + column * across) * element_bytes;
      };
      const int64_t pitch = std::max(down, across), rest = size - end;
      interpreter::transpose(static_cast<int>(element_bytes), at(first, end), pitch, at(end, first),
                             pitch, across == 1 ? rest : width, across == 1 ? width : rest);
    }
}

}  // namespace sinter::product
