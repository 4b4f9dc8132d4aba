// From graph nodes to terms.
#pragma once

#include <vector>

#include "plan/dataflow.hpp"
#include "plan/group.hpp"

namespace sinter::plan {

/// The elements of a group that one pass computes: each of `points`, for every index of the axes.
struct Domain {
  std::vector<int64_t> extents;  ///< an axis of extent 1 is not in use
  std::vector<Point> points;     ///< several once an axis is unrolled
};

struct Lowered {
  Nest nest;

  /// Where a concatenation changes parts along a parallel axis.
  struct Seams {
    int axis;
    std::vector<int64_t> at;
  };
  std::vector<Seams> seams;

  /// For each fused node, how many times over its elements are computed; else 0.
  std::vector<double> repeats;
};

Lowered lower(Group& group, const Domain& domain);

}  // namespace sinter::plan
