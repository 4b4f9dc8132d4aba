// Problems for people to read.
#pragma once

#include <string>

#include "problem/problem.hpp"

namespace sinter::problem {

/// "in1" for an input's argument, "t0" for a node's, and "scratch".
std::string name_of(const Problem& problem, int argument);

/// Such as "t0: Float32 [8, 100] strides [100, 1]".
std::string declaration_of(const Problem& problem, int argument);

/// The node as a formula of what it reads, such as "exp(sub(in1, t0))".
std::string formula_of(const Problem& problem, int node);

/// A line for each input and each node.
std::string to_text(const Problem& problem);

}  // namespace sinter::problem
