// A problem, or a part of one, in a line of the user's words.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "problem/problem.hpp"

namespace sinter::problem {

struct Summary {
  std::string ops;       ///< "exp, sum"
  std::string operands;  ///< " on Float32 [2, 5], giving Float32 [2, 1]"
  double elements = 0;   ///< that are read from outside the nodes, and given
};

/// `nodes` are in order, and the last counts as the result.
Summary summary_of(const Problem& problem, std::span<const int> nodes);
Summary summary_of(const Problem& problem);
inline std::string to_text(const Summary& summary) { return summary.ops + summary.operands; }

/// Each item once and only the first few, with commas between them.
std::string listed(const std::vector<std::string>& items);

}  // namespace sinter::problem
