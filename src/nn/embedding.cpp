#include <sinter/nn/layers.hpp>

#include "support/check.hpp"
#include "tensor/compose.hpp"

namespace sinter::nn {

Tensor embedding(TensorArg indices, TensorArg weight) {
  const char* op = "embedding";
  IntList sizes = graph::layout_of(op, *indices).sizes;
  const IntList& table = graph::layout_of(op, *weight).sizes;
  SINTER_CHECK(table.size() == 2, ShapeError,
               "{}: the weight has sizes {}; it must be a matrix with a row for each index", op,
               table);
  detail::check_index_dtype(op, *indices);
  SINTER_CHECK(table[0] > 0 || indices->numel() == 0, IndexError,
               "{}: every index is out of range, since the weight has no rows", op);
  sizes.push_back(table[1]);
  const LayoutRef layout = make_layout(op, sizes);
  return detail::compose([&] {
    const graph::Coordinate coordinates[] = {{0, Tensor(std::move(indices)).unsqueeze(-1)},
                                             {sizes.size() - 1, {}}};
    return graph::lookup(op, Tensor(std::move(weight)), coordinates, false, layout);
  });
}

}  // namespace sinter::nn
