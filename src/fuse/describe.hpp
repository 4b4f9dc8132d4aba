// Plans for people to read.
#pragma once

#include <span>
#include <string>

#include "problem/problem.hpp"

namespace sinter::fuse {

/// Each kernel's inputs, ops and how often it computes them, outputs and why they are stored,
/// bytes, and loop trees. `arguments` are those of the problem's inputs.
std::string describe(const problem::Problem& problem, std::span<const uint64_t> arguments);

/// The graph in Graphviz's language, with a cluster for each kernel.
std::string draw(const problem::Problem& problem);

}  // namespace sinter::fuse
