// Loop interchange for the sake of hoisting: the vector loop goes around a strip of rows, so that
// what its lanes need for every row, such as masks and checked indices, is worked out once.
#pragma once

#include "loops/schedule.hpp"

namespace sinter::loops {

/// The rows in such a strip, or 0 if the vector loop is better left inside.
Size strip_of_rows(const Nest& nest, const Schedule& schedule);

}  // namespace sinter::loops
