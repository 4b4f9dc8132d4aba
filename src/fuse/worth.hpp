// Rough times, in nanoseconds, for choices that come before planning and must take far less.
#pragma once

#include "problem/problem.hpp"

namespace sinter::fuse {

/// That of the node alone.
double arithmetic_time(const problem::Problem& problem, int node);

/// Writing that many bytes, and reading them back.
double moving_time(double bytes);

/// Whether planning pays, against running the nodes one by one.
/// It does once fusion would have gained as much as planning takes. `forgone` adds up those gains
/// over the times that the problem has come, so a graph that is built only once is never planned
/// at a loss, and one in a loop costs at most twice the better choice.
bool is_worth_planning(const problem::Problem& problem, double& forgone);

}  // namespace sinter::fuse
