// Writes that go through the graph. shortcut.hpp serves the usual ones without it.
#pragma once

#include <memory>
#include <span>

#include "graph/node.hpp"
#include "plan/plan.hpp"

namespace sinter::graph {

struct Write {
  Body* destination;
  NodeRef source;  ///< with the destination's sizes and dtype
};

/// How a read relates to a destination.
enum class Aliasing { None, SameStart, Other };
Aliasing aliasing_of(const Body& read, const Body& destination);

/// The destinations have the same sizes and do not overlap. Returns the plan if it was one node
/// over evaluated inputs, which makes it fit for the shortcut.
std::shared_ptr<const plan::Plan> write_together(std::span<Write> writes);

}  // namespace sinter::graph
