// Views as index arithmetic.
#pragma once

#include "plan/dataflow.hpp"

namespace sinter::plan {

/// Where `point` of a result is in an operand that broadcasts to it.
Point broadcast_point(const Point& point, const Layout& operand);

/// The offset of the element at `point`.
Linear offset_of(const Point& point, const Layout& layout, int64_t first = 0);

/// Where `point` of a view is in the dense `base`. The view's offset and strides count `parts` to
/// an element of the base: 2 for the real or the imaginary part of a complex one.
Point point_in_base(Dataflow& flow, const Point& point, const Read& view, const Layout& base,
                    int parts);

}  // namespace sinter::plan
