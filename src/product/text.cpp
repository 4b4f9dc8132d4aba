#include "product/text.hpp"

#include "product/method.hpp"
#include "support/format.hpp"

namespace sinter::product {

std::string to_text(const Product& product,
                    const std::function<std::string(int)>& name_of_argument) {
  const Matrices& m = product.matrices;
  const std::string left = name_of_argument(m.left.address.argument),
                    right = name_of_argument(m.right.address.argument);
  const std::string sizes =
      format("{}{} rows of {} x {} columns of {} x {} terms",
             m.batch.count() > 1 ? format("{} matrices of ", m.batch.count()) : "", m.rows.count(),
             left, m.columns.count(), right, m.terms.count());
  if (uses_blas(product)) return format("  BLAS    {}\n", sizes);
  if (product.loops == Loops::Filter)
    return format("  tiles   {}, with a window in each lane\n", sizes);
  if (product.loops == Loops::Dots)
    return format("  tiles   {}, with the terms in vectors\n", sizes);
  const Method method(product.dtype, m);
  return format("  tiles   {}, in tiles of {} x {}{}{}{}\n", sizes, method.tile_rows,
                method.tile_columns, method.packs_left ? ", packing " + left : "",
                method.packs_right ? ", packing " + right : "",
                method.collects ? ", collecting the sums in scratch" : "");
}

}  // namespace sinter::product
