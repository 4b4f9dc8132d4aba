// From a group's pieces to the passes that compute them.
#pragma once

#include "plan/pieces.hpp"
#include "plan/plan.hpp"

namespace sinter::plan {

Kernel make_kernel(const Group& group, const Pieces& pieces);

}  // namespace sinter::plan
