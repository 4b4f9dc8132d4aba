// What the planner is asked: a pending graph without its addresses and numbers.
//
// Two problems with the same bytes share a plan, so these structs have no padding.
#pragma once

#include <bit>
#include <cstdint>
#include <sinter/detail/step.hpp>
#include <span>
#include <vector>

#include "kernel/program.hpp"
#include "problem/procedure.hpp"
#include "problem/product_order.hpp"
#include "rules/layout.hpp"
#include "runtime/allocator.hpp"

namespace sinter::problem {

/// What a node's steps mean.
enum class Kind : uint8_t {
  Map,          ///< an expression in postfix order, whose leaves broadcast to the node's sizes
  Positions,    ///< none: each element is its own offset
  Reduce,       ///< one leaf, combined over `dims`, which the node keeps with size 1
  Concatenate,  ///< the parts along `dim`
  Lookup,       ///< the source, then an index for each of its dimensions
  /// Two leaves of the node's rank and dtype, whose products are added over `dims`. The node keeps
  /// those with size 1, and the leaves broadcast in the others.
  Contract,
  /// Values, an index for each of the node's dimensions, and what the node holds before the values
  /// are combined into it, in row-major order. A Destination lacks that last leaf.
  Scatter,
  /// One or two leaves of the node's rank, whose cores have the dimensions `dims`; they broadcast
  /// in the others. problem/procedure.hpp explains it.
  Procedure,

  // problem/recurrence.hpp explains these. The first three have their level in `dim`.
  State,       ///< its first value
  Item,        ///< a sequence, whose first dimension counts the steps
  Recurrence,  ///< `dims` states; it has an element for each of two or more steps
  Stacked,     ///< a Recurrence, whose leaf number `dims` it collects along `dim`
  Last,        ///< a Recurrence, whose leaf number `dims` it has after the last step
};

/// How a node is computed, apart from its steps.
struct Recipe {
  Kind kind = Kind::Map;
  DType dtype = DType::Float32;
  kernel::Combine combine = kernel::Combine::Sum;
  ProductOrder order = ProductOrder::Serial;
  bool wraps : 1 = false;    ///< negative indices count from the end
  bool is_free : 1 = false;  ///< a contraction's bits may differ between CPUs
  bool reverse : 1 = false;  ///< a recurrence starts at the end of its sequences
  uint8_t unused : 5 = 0;
  uint8_t dim = 0;
  Procedure procedure = Procedure::Fourier;
  uint8_t options = 0;  ///< of the procedure
  uint64_t dims = 0;    ///< a bit for each; there may be none, and some may have size 1
};

enum class Role : uint16_t {
  Inner,        ///< stored only if the planner sees a reason
  Kept,         ///< stored, for later use
  Result,       ///< what was asked for
  Destination,  ///< a Map that nothing reads, written to memory of the user's after all else
};

template <class Extents>
struct BasicNode {
  Recipe recipe;
  /// It has elements, and is dense unless the node is a Destination. All of those have equal sizes.
  const Extents* layout;
  int32_t first_step;
  int16_t step_count;
  Role role;
};

/// A step of an expression, without its data.
struct BareStep {
  detail::StepCode code;
  int64_t source;  ///< a leaf's index in `reads`, or a number's first argument
};

/// A strided view of a pending node or of memory.
template <class Extents, class Integer>
struct BasicRead {
  const Extents* layout;
  Integer offset;  ///< into the node
  int32_t node;    ///< -1 for memory
  /// For memory: the one that holds the first element's address. In a band's view of Positions: one
  /// that is added to them.
  int16_t argument;
  DType dtype;         ///< the node's, or that of a complex node's parts
  int8_t destination;  ///< the one, counted among Destinations, that starts at this address; or -1
};

template <class Extents, class Integer>
struct BasicProblem {
  using Node = BasicNode<Extents>;
  using Read = BasicRead<Extents, Integer>;

  std::vector<Node> nodes;  ///< each after those that it reads
  std::vector<BareStep> steps;
  std::vector<Read> reads;
  int64_t input_arguments = 1;

  int size() const { return static_cast<int>(nodes.size()); }

  std::span<const BareStep> steps_of(int node) const {
    return {steps.data() + nodes[node].first_step, static_cast<size_t>(nodes[node].step_count)};
  }

  /// What the node's leaf `step` reads.
  const Read& read_of(int node, int step) const { return reads[steps_of(node)[step].source]; }

  /// Calls `visit` with each Read of the node, once for each time that it is read.
  template <class Visit>
  void for_each_read(int node, Visit visit) const {
    for (const BareStep& step : steps_of(node))
      if (step.code.op == detail::Op::leaf) visit(reads[step.source]);
  }

  // After the inputs' arguments come the addresses of stored nodes, then that of scratch.
  int argument_of(int node) const { return static_cast<int>(input_arguments) + node; }
  int argument_of(const Read& read) const {
    return read.node < 0 ? read.argument : argument_of(read.node);
  }
  int scratch_argument() const { return argument_of(size()); }
};

/// How many go into each element of a Reduce or a Contract.
template <class Extents, class Integer>
Integer terms_of(const BasicProblem<Extents, Integer>& problem, int node) {
  Integer terms = 1;
  for (uint64_t dims = problem.nodes[node].recipe.dims; dims; dims &= dims - 1)
    terms *= problem.read_of(node, 0).layout->sizes[std::countr_zero(dims)];
  return terms;
}

/// Whether it is a procedure that may meet a matrix which it cannot take.
inline bool can_fail(const Recipe& recipe) {
  return recipe.kind == Kind::Procedure && row_of(recipe.procedure).failure;
}

/// The rows and columns of a core with the dimensions `dims`, from its sizes or its strides.
template <class List>
auto core_of(const List& numbers, uint64_t dims) {
  const int rows = std::countr_zero(dims);
  using Number = std::remove_cvref_t<decltype(numbers[0])>;
  return std::array<Number, 2>{numbers[rows],
                               std::has_single_bit(dims) ? Number(1) : numbers[rows + 1]};
}

/// What a Procedure does with each core.
inline Job job_of(const Recipe& recipe, DType dtype, const IntList& first, const IntList& second) {
  const auto [m, n] = core_of(first, recipe.dims);
  const auto [rows, columns] = core_of(second, recipe.dims);
  return {recipe.procedure, recipe.options, dtype, {m, n}, {rows, columns}};
}

/// How many of the node's steps can raise a fault: its indices, and its integer divisions. A
/// procedure that can fail counts as one.
template <class Extents, class Integer>
int fault_sites(const BasicProblem<Extents, Integer>& problem, int node) {
  const auto& own = problem.nodes[node];
  if (own.recipe.kind == Kind::Lookup) return own.step_count - 1;
  if (own.recipe.kind == Kind::Scatter) return static_cast<int>(own.layout->rank());
  if (can_fail(own.recipe)) return 1;
  int count = 0;
  for (const BareStep& step : problem.steps_of(node)) count += step.code.can_fault;
  return count;
}

/// For each node, whether another reads it.
template <class Extents, class Integer>
runtime::PooledVector<uint8_t> nodes_read(const BasicProblem<Extents, Integer>& problem) {
  runtime::PooledVector<uint8_t> is_read(problem.size());
  for (int node = 0; node < problem.size(); ++node)
    problem.for_each_read(node, [&](const auto& read) {
      if (read.node >= 0) is_read[read.node] = 1;
    });
  return is_read;
}

/// The planner works on another form of it, which problem/shaped.hpp has.
using Problem = BasicProblem<Layout, int64_t>;
using Node = Problem::Node;
using Read = Problem::Read;

inline Job job_of(const Problem& problem, int node) {
  const Read &first = problem.read_of(node, 0),
             &last = problem.read_of(node, problem.nodes[node].step_count - 1);
  return job_of(problem.nodes[node].recipe, first.dtype, first.layout->sizes, last.layout->sizes);
}

}  // namespace sinter::problem
