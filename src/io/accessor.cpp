#include <sinter/accessor.hpp>

#include "graph/graph.hpp"
#include "support/check.hpp"

namespace sinter::detail {

void require_rank(const char* op, const TensorLike& t, int64_t rank) {
  const Layout& layout = graph::layout_of(op, t);
  SINTER_CHECK(std::cmp_equal(layout.rank(), rank), ShapeError,
               "{}: {} dimensions were asked for, but the tensor has sizes {}", op, rank,
               layout.sizes);
}

void require_contiguous(const char* op, const TensorLike& t) {
  const Layout& layout = graph::layout_of(op, t);
  SINTER_CHECK(layout.contiguous, ShapeError,
               "{}: sizes {} with strides {} are not contiguous; use contiguous() or accessor()",
               op, layout.sizes, layout.strides);
}

}  // namespace sinter::detail
