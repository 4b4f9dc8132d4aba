// What a node and all that is pending under it amount to, known without walking them.
#pragma once

#include <algorithm>
#include <cstdint>

namespace sinter::graph {

/// Roughly, an upper bound on a count over a graph. Adding up the operands' counts would take what
/// they share twice, at every level. But a thread also keeps a running count over all the nodes
/// that it makes, and a graph has no more than was made between its oldest node and its newest.
struct Tally {
  int64_t count = 0;
  int64_t begin = INT64_MAX, end = 0;  ///< of the running count

  void join(const Tally& other) {
    begin = std::min(begin, other.begin);
    end = std::max(end, other.end);
    count = std::min(count + other.count, end - begin);
  }

  /// Adds the count of a new node, whose operands have been joined.
  void add(int64_t own, int64_t& running) {
    const int64_t start = std::max(running, end);
    running = start + own;
    join({own, start, running});
  }

  void correct(int64_t exact) { *this = {exact, end - exact, end}; }
};

struct Load {
  /// Ops, with more for those that can fault. Nodes were made in the order of its `end`.
  Tally weight;
  Tally inputs;
  int depth = 0;               ///< without open nodes, which cannot be cut off
  int64_t largest_input = 0;   ///< in bytes
  double source_elements = 0;  ///< in its inputs, and in the lazy factories that it starts from

  void join(const Load& operand) {
    weight.join(operand.weight);
    inputs.join(operand.inputs);
    depth = std::max(depth, operand.depth + 1);
    largest_input = std::max(largest_input, operand.largest_input);
    source_elements += operand.source_elements;
  }
};

}  // namespace sinter::graph
