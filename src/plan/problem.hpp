// What the planner is asked: a pending graph without its addresses and numbers.
//
// Two problems with the same bytes share a plan, so these structs have no padding.
#pragma once

#include <cstdint>
#include <sinter/detail/step.hpp>
#include <span>
#include <vector>

#include "kernel/program.hpp"
#include "rules/layout.hpp"

namespace sinter::plan {

/// What a node's steps mean.
enum class Kind : uint8_t {
  Map,          ///< an expression in postfix order, whose leaves broadcast to the node's sizes
  Positions,    ///< none: each element is its own offset
  Reduce,       ///< one leaf, combined along `dim`
  Scan,         ///< one leaf, whose running result along `dim` is kept
  Concatenate,  ///< the parts along `dim`
  Lookup,       ///< the source, then an index for each of its dimensions
};

/// How a reduction goes through its terms (reduction_order.hpp).
enum class Order : uint8_t { Unrolled, Serial, Lanes, Tree };

/// How a node is computed, apart from its steps.
struct Recipe {
  Kind kind = Kind::Map;
  DType dtype = DType::Float32;
  kernel::Combine combine = kernel::Combine::Sum;
  Order order = Order::Serial;
  bool wraps = false;  ///< a lookup's negative indices count from the end
  uint8_t dim = 0;
  uint16_t run = 0;
  int64_t chunk = 0;
};

enum class Role : uint8_t {
  Inner,        ///< stored only if the planner sees a reason
  Kept,         ///< stored, for later use
  Result,       ///< what was asked for
  Destination,  ///< written to memory of the user's, after all else
};

struct Node {
  Recipe recipe;
  const Layout* layout;
  int32_t first_step;
  int16_t step_count;
  Role role;
  bool oversized;  ///< far larger than its inputs, so that it is better computed again than stored
};

struct Step {
  detail::StepCode code;
  int64_t source;  ///< a leaf's index in `reads`, or a number's first argument
};

/// A strided view of a pending node or of memory.
struct Read {
  const Layout* layout;
  int64_t offset;    ///< into the node
  int32_t node;      ///< -1 for memory
  int16_t argument;  ///< for memory: the one that holds the first element's address
  DType dtype;
  int8_t destination;  ///< the one, counted among Destinations, that starts at this address; or -1
};

struct Problem {
  std::vector<Node> nodes;  ///< each after those that it reads
  std::vector<Step> steps;
  std::vector<Read> reads;
  int64_t input_arguments = 1;

  std::span<const Step> steps_of(int node) const {
    return {steps.data() + nodes[node].first_step, static_cast<size_t>(nodes[node].step_count)};
  }

  /// Calls `visit` with each Read of the node, once for each time that it is read.
  template <class Visit>
  void for_each_read(int node, Visit visit) const {
    for (const Step& step : steps_of(node))
      if (step.code.op == detail::Op::leaf) visit(reads[step.source]);
  }

  // After the inputs' arguments come the addresses of stored nodes, then that of scratch.
  int argument_of(int node) const { return static_cast<int>(input_arguments) + node; }
  int scratch_argument() const { return argument_of(static_cast<int>(nodes.size())); }
};

/// Computing again what takes more instructions than this costs more than storing it.
inline constexpr int kCostOfStoring = 8;

}  // namespace sinter::plan
