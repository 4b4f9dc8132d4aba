#pragma once

#include "loops/nest.hpp"

namespace sinter::loops {

/// Makes one axis of each two that every index, level and reduction treats as one.
void merge_axes(Nest& nest);

}  // namespace sinter::loops
