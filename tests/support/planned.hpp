// The planner's stages for some pending tensors, without running anything.
#pragma once

#include <sinter/sinter.hpp>
#include <string>
#include <vector>

#include "fuse/kernels.hpp"

namespace sinter::test {

/// Nodes are numbered as `explain` shows them.
struct Planned {
  explicit Planned(const std::vector<Tensor>& results);

  std::string problem;  ///< as text
  fuse::Partition partition;
  /// Of all kernels, in order.
  std::vector<loops::Tree> trees;
  std::vector<std::string> outlines, texts;
};

}  // namespace sinter::test
