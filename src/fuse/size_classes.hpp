// The programs that a bundle needs for a recorded problem.
#pragma once

#include <set>

#include "problem/problem.hpp"
#include "support/bytes.hpp"

namespace sinter::fuse {

/// Serialized programs.
using Programs = std::set<Bytes>;

/// Those of its plan.
Programs programs_for(const problem::Problem& problem);

/// Those, and the ones for the other classes of size that the planner tells apart. It knows none of
/// the planner's rules: it plans the problem at many sizes, within a budget.
Programs programs_for_all_sizes(const problem::Problem& problem);

}  // namespace sinter::fuse
