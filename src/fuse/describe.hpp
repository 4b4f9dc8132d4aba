// Plans for people to read.
#pragma once

#include <string>

#include "problem/problem.hpp"

namespace sinter::fuse {

/// Each kernel's inputs, ops, outputs and why they are stored, bytes, and loop trees.
std::string describe(const problem::Problem& problem);

/// The graph in Graphviz's language, with a cluster for each kernel.
std::string draw(const problem::Problem& problem);

}  // namespace sinter::fuse
