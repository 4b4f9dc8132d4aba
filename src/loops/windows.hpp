// Windows: short reductions that slide along a parallel axis, as in pooling, blurs and filters.
#pragma once

#include <optional>

#include "loops/nest.hpp"

namespace sinter::loops {

/// The innermost axis of a window that is better written out than looped over.
std::optional<int> window_to_unroll(const Nest& nest);

/// The parallel axes along which the window over `axis` slides across a seam or a border.
Axes axes_across_seams(const Nest& nest, int axis);

/// The indices of a parallel axis from `begin` up to `end`.
struct Stretch {
  int axis;
  Size begin, end;
};

/// Where no window reaches over a border, along each axis on which some do, outermost first. It is
/// empty unless the borders are worth loops of their own.
List<Stretch> interior_of(const Nest& nest);

}  // namespace sinter::loops
