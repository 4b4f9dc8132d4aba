// Plans for people to read.
#pragma once

#include <string>

#include "plan/plan.hpp"

namespace sinter::plan {

/// Each kernel's ops, loops, inputs, outputs and bytes, and why its outputs are stored.
std::string describe(const Problem& problem, const Plan& plan);

/// The graph in Graphviz's language, with a cluster for each kernel.
std::string draw(const Problem& problem, const Plan& plan);

}  // namespace sinter::plan
