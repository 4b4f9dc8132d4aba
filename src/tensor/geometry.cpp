#include "tensor/geometry.hpp"

#include <algorithm>

namespace sinter::detail {

LayoutRef given_layout(const char* op, const IntList& sizes, const IntList& strides) {
  SINTER_CHECK(std::ranges::all_of(strides, [](int64_t stride) { return stride >= 0; }), ShapeError,
               "{}: strides {} hold a negative one; to reverse, use flip()", op, strides);
  return make_layout(op, sizes, strides);
}

}  // namespace sinter::detail
