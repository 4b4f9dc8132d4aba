#include "problem/verify.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "interpreter/products.hpp"
#include "ops/ops.hpp"
#include "problem/verify_recurrences.hpp"
#include "support/check.hpp"

namespace sinter::problem {
namespace {

using detail::Op;
using detail::StepCode;
using kernel::Combine;
using ops::Rule;

// More than the graph's budget and the body of a scan allow. It bounds the planner's time.
constexpr int kMaxNodes = 8192;

// The dtype that the op computes in.
DType working_dtype(const StepCode& code) {
  switch (ops::row_of(code.op).rule) {
    case Rule::Test:
    case Rule::Magnitude:
    case Rule::Angle:
    case Rule::FromParts:
    case Rule::Draw32:
    case Rule::Draw64:
    case Rule::DrawInt: return code.takes[0];
    default: return code.dtype;
  }
}

// What the op's rule gives for operands that have the working dtype already. It throws as ops do.
StepCode resolved_again(const StepCode& code) {
  const Rule rule = ops::row_of(code.op).rule;
  const DType dtype = working_dtype(code);
  const LayoutRef vector = make_layout("verify", {2});
  const Scalar number = dtype == DType::Bool ? Scalar(false) : Scalar(2);
  ops::Argument arguments[detail::kMaxArity];
  for (int i = 0; i < code.arity; ++i) {
    const bool is_number = (rule == Rule::Tuned && i > 0) || (rule == Rule::Scale && i == 2);
    arguments[i] = {rule == Rule::Select && i == 0 ? DType::Bool : dtype,
                    is_number ? nullptr : vector.get(), is_number ? &number : nullptr};
  }
  return ops::resolve(code.op, {arguments, code.arity});
}

bool follows_its_rule(const StepCode& code) try {
  const StepCode wanted = resolved_again(code);
  const Rule rule = ops::row_of(code.op).rule;
  const bool may_widen = rule == Rule::Multiply || rule == Rule::Divide || rule == Rule::Quotient ||
                         rule == Rule::Blend;
  const auto suits = [&](DType taken, DType usual) {
    return taken == usual || (may_widen && taken == rules::widened_dtype(usual));
  };
  return code.dtype == wanted.dtype && code.can_fault <= wanted.can_fault &&
         std::ranges::equal(code.takes, wanted.takes, suits);
} catch (const Error&) {
  return false;
}

Flaw flaw_of_step(const Problem& problem, int node, const BareStep& step) {
  const auto& [code, source] = step;
  if (code.op == Op::number)
    return source >= 1 && source + is_complex(code.dtype) < problem.input_arguments
               ? nullptr
               : "has a number whose argument does not exist";
  if (code.op != Op::leaf)
    return follows_its_rule(code) ? nullptr : "has an op with dtypes that its rule does not give";
  if (source < 0 || source >= std::ssize(problem.reads)) return "has a read that does not exist";
  const Read& read = problem.reads[source];
  if (read.node >= node) return "reads a node that does not come before it";
  return read.dtype == code.dtype ? nullptr : "has a leaf with another dtype than its read";
}

Flaw flaw_of_expression(std::span<const BareStep> steps) {
  if (steps.size() > detail::kMaxSteps) return "has too many steps";
  int values = 0;
  for (const BareStep& step : steps)
    if ((values += 1 - step.code.arity) < 1) return "has an op that lacks operands";
  return values == 1 ? nullptr : "does not come to one value";
}

bool can_combine(DType dtype, Combine combine) {
  if (combine == Combine::Replace) return false;
  if (dtype == DType::Bool) return combine == Combine::Min || combine == Combine::Max;
  return is_complex(dtype) ? combine == Combine::Sum : !rules::is_half(dtype);
}

Flaw flaw_of_reduction(const Problem& problem, int node) {
  const Recipe& recipe = problem.nodes[node].recipe;
  if (problem.steps_of(node).size() != 1) return "must have one operand";
  const Read& operand = problem.read_of(node, 0);
  const size_t rank = problem.nodes[node].layout->rank();
  if (operand.layout->rank() != rank) return "has another rank than its operand";
  if (!can_combine(operand.dtype, recipe.combine)) return "cannot combine its operand's dtype";
  if (operand.dtype != recipe.dtype) return "has another dtype than its operand";
  return rank == kMaxRank || recipe.dims >> rank == 0 ? nullptr : "has no such dimension";
}

Flaw flaw_of_concatenation(const Problem& problem, int node) {
  const Node& whole = problem.nodes[node];
  if (whole.recipe.dim >= whole.layout->rank()) return "has no such dimension";
  for (int i = 0; i < whole.step_count; ++i) {
    const Read& part = problem.read_of(node, i);
    if (part.dtype != whole.recipe.dtype || part.layout->rank() != whole.layout->rank())
      return "has a part of another dtype or rank";
  }
  return whole.step_count <= detail::kMaxSteps ? nullptr : "has too many parts";
}

// The first leaf is a source, and `count` indices follow it.
Flaw flaw_of_indexing(const Problem& problem, int node, int count) {
  for (int i = 1; i <= count; ++i)
    if (!rules::is_integral(problem.read_of(node, i).dtype)) return "has an index of no integers";
  return problem.read_of(node, 0).dtype == problem.nodes[node].recipe.dtype
             ? nullptr
             : "has another dtype than its source";
}

Flaw flaw_of_lookup(const Problem& problem, int node) {
  const int count = problem.nodes[node].step_count;
  if (count == 0 || std::ssize(problem.read_of(node, 0).layout->sizes) != count - 1)
    return "must have a source, and an index for each of its dimensions";
  return flaw_of_indexing(problem, node, count - 1);
}

Flaw flaw_of_scatter(const Problem& problem, int node) {
  const Node& own = problem.nodes[node];
  const auto rank = static_cast<int>(own.layout->rank());
  const bool has_base = own.role != Role::Destination;
  if (own.step_count != 1 + rank + has_base)
    return "must have values, an index for each of its dimensions, and a base";
  if (has_base ? problem.read_of(node, rank + 1).dtype != own.recipe.dtype
               : std::ranges::count(problem.nodes, Role::Destination, &Node::role) > 1)
    return "has a base of another dtype, or is not the only destination";
  if (own.recipe.combine != Combine::Replace && !can_combine(own.recipe.dtype, own.recipe.combine))
    return "cannot combine its dtype";
  return flaw_of_indexing(problem, node, rank);
}

Flaw flaw_of_contraction(const Problem& problem, int node) {
  const Node& own = problem.nodes[node];
  const size_t rank = own.layout->rank();
  if (own.step_count != 2) return "must have two factors";
  if (!interpreter::product_loops(own.recipe.dtype, own.recipe.dtype))
    return "cannot add its dtype";
  for (const int step : {0, 1})
    if (const Read& factor = problem.read_of(node, step);
        factor.dtype != own.recipe.dtype || factor.layout->rank() != rank)
      return "has a factor of another dtype or rank";
  return rank > 0 && (rank == kMaxRank || own.recipe.dims >> rank == 0) ? nullptr
                                                                        : "has no such dimension";
}

Flaw flaw_of_procedure(const Problem& problem, int node) {
  const Node& own = problem.nodes[node];
  const size_t rank = own.layout->rank();
  const uint64_t dims = own.recipe.dims;
  if (own.step_count != row_of(own.recipe.procedure).operands)
    return "has another number of operands than its procedure";
  for (int step = 0; step < own.step_count; ++step)
    if (const Read& operand = problem.read_of(node, step);
        operand.dtype != problem.read_of(node, 0).dtype || operand.layout->rank() != rank)
      return "has an operand of another dtype or rank";
  const bool has_core =
      is_transform(own.recipe.procedure)
          ? std::has_single_bit(dims) && std::cmp_less(std::countr_zero(dims), rank)
          : rank >= 2 && dims == uint64_t{3} << (rank - 2);
  if (!has_core) return "has no such dimension";
  return job_of(problem, node).result_dtype() == own.recipe.dtype
             ? nullptr
             : "has another dtype than its procedure gives";
}

Flaw flaw_of_node(const Problem& problem, int node) {
  const Recipe& recipe = problem.nodes[node].recipe;
  const std::span<const BareStep> steps = problem.steps_of(node);
  for (const BareStep& step : steps) {
    if (const Flaw flaw = flaw_of_step(problem, node, step)) return flaw;
    if (recipe.kind != Kind::Map && step.code.op != Op::leaf) return "can have only leaves";
  }
  if (problem.nodes[node].role == Role::Destination && recipe.kind != Kind::Map &&
      recipe.kind != Kind::Scatter)
    return "is a destination, but no map or scatter";
  switch (recipe.kind) {
    case Kind::Map: return flaw_of_expression(steps);
    case Kind::Positions:
      return steps.empty() && recipe.dtype == DType::Int64 ? nullptr
                                                           : "must be Int64, with no steps";
    case Kind::Reduce: return flaw_of_reduction(problem, node);
    case Kind::Concatenate: return flaw_of_concatenation(problem, node);
    case Kind::Contract: return flaw_of_contraction(problem, node);
    case Kind::Lookup: return flaw_of_lookup(problem, node);
    case Kind::Scatter: return flaw_of_scatter(problem, node);
    case Kind::Procedure: return flaw_of_procedure(problem, node);
    default: return flaw_of_recurring(problem, node);
  }
}

Flaw flaw_of_read(const Problem& problem, const Read& read) {
  if (read.node < 0) {
    if (read.destination >= std::ranges::count(problem.nodes, Role::Destination, &Node::role))
      return "starts at a destination that does not exist";
    return read.argument >= 1 && read.argument < problem.input_arguments
               ? nullptr
               : "has an argument that does not exist";
  }
  const Node& base = problem.nodes[read.node];
  if (read.argument != 0 || read.destination >= 0) return "is of both a node and memory";
  if (base.role == Role::Destination) return "is of a destination";
  return read.dtype == base.recipe.dtype || read.dtype == rules::real_dtype(base.recipe.dtype)
             ? nullptr
             : "has another dtype than its node";
}

Flaw flaw_of_layout(const Layout& layout) {
  if (layout.numel == 0) return "has no elements";
  const auto is_huge = [](int64_t stride) { return stride > kMaxExtent || stride < -kMaxExtent; };
  return std::ranges::any_of(layout.strides, is_huge) ? "has a stride that is too large" : nullptr;
}

Flaw flaw_of_view(const Problem& problem, const Read& read) {
  if (const Flaw flaw = flaw_of_layout(*read.layout)) return flaw;
  if (read.node < 0) return read.offset == 0 ? nullptr : "is of memory, but has an offset";
  const Node& base = problem.nodes[read.node];
  const int64_t count = base.layout->numel * (read.dtype == base.recipe.dtype ? 1 : 2);
  return read.offset >= -read.layout->lowest && read.offset < count - read.layout->highest
             ? nullptr
             : "reaches outside its node";
}

bool broadcasts(const IntList& from, const IntList& to) {
  if (from.size() > to.size()) return false;
  return std::equal(from.begin(), from.end(), to.end() - from.size(),
                    [](int64_t size, int64_t wanted) { return size == wanted || size == 1; });
}

bool parts_add_up(const Problem& problem, int node) {
  const size_t dim = problem.nodes[node].recipe.dim;
  IntList left = problem.nodes[node].layout->sizes;
  for (int i = 0; i < problem.nodes[node].step_count; ++i) {
    IntList sizes = problem.read_of(node, i).layout->sizes;
    sizes[dim] = left[dim] -= sizes[dim];
    if (sizes != left || left[dim] < 0) return false;
  }
  return left[dim] == 0;
}

bool factors_meet(const Problem& problem, int node) {
  const Node& own = problem.nodes[node];
  const IntList &a = problem.read_of(node, 0).layout->sizes,
                &b = problem.read_of(node, 1).layout->sizes;
  for (size_t dim = 0; dim < a.size(); ++dim) {
    const bool is_summed = (own.recipe.dims >> dim & 1) != 0;
    if (own.layout->sizes[dim] != (is_summed ? 1 : std::max(a[dim], b[dim])) ||
        (a[dim] != b[dim] && (is_summed || std::min(a[dim], b[dim]) != 1)))
      return false;
  }
  return true;
}

bool indices_fit_values(const Problem& problem, int node) {
  const Node& own = problem.nodes[node];
  for (int i = 1; i < own.step_count; ++i) {
    const Layout& wanted =
        std::cmp_greater(i, own.layout->rank()) ? *own.layout : *problem.read_of(node, 0).layout;
    if (!broadcasts(problem.read_of(node, i).layout->sizes, wanted.sizes)) return false;
  }
  return true;
}

bool cores_follow(const Problem& problem, int node) {
  const Node& own = problem.nodes[node];
  const Job job = job_of(problem, node);
  const auto [rows, columns] = core_of(own.layout->sizes, own.recipe.dims);
  bool follow = job.is_sound() && job.result() == Sides{rows, columns};
  problem.for_each_read(node, [&](const Read& read) {
    for (size_t dim = 0; dim < own.layout->rank(); ++dim)
      follow &= (own.recipe.dims >> dim & 1) != 0 || read.layout->sizes[dim] == 1 ||
                read.layout->sizes[dim] == own.layout->sizes[dim];
  });
  return follow;
}

bool sizes_follow(const Problem& problem, int node) {
  const Recipe& recipe = problem.nodes[node].recipe;
  const IntList& sizes = problem.nodes[node].layout->sizes;
  if (recipe.kind == Kind::Concatenate) return parts_add_up(problem, node);
  if (recipe.kind == Kind::Contract) return factors_meet(problem, node);
  if (recipe.kind == Kind::Scatter) return indices_fit_values(problem, node);
  if (recipe.kind == Kind::Procedure) return cores_follow(problem, node);
  if (recipe.kind >= Kind::State) return recurring_sizes_follow(problem, node);
  if (recipe.kind == Kind::Reduce) {
    IntList wanted = problem.read_of(node, 0).layout->sizes;
    for (size_t dim = 0; dim < wanted.size(); ++dim)
      if (recipe.dims >> dim & 1) wanted[dim] = 1;
    return sizes == wanted;
  }
  const auto steps = problem.steps_of(node).subspan(recipe.kind == Kind::Lookup);
  return std::ranges::all_of(steps, [&](const BareStep& step) {
    return step.code.op != Op::leaf || broadcasts(problem.reads[step.source].layout->sizes, sizes);
  });
}

Flaw flaw_of_sizes(const Problem& problem, int node) {
  const Layout& layout = *problem.nodes[node].layout;
  if (const Flaw flaw = flaw_of_layout(layout)) return flaw;
  if (!sizes_follow(problem, node)) return "has sizes that do not follow from its operands'";
  if (problem.nodes[node].role != Role::Destination) return layout.dense ? nullptr : "is not dense";
  for (size_t dim = 0; dim < layout.rank(); ++dim)
    if (layout.sizes[dim] > 1 && layout.strides[dim] == 0) return "overlaps itself";
  const Node& first = *std::ranges::find(problem.nodes, Role::Destination, &Node::role);
  return first.layout->sizes == layout.sizes ? nullptr : "has other sizes than another destination";
}

std::string text_of(DType dtype, const Layout& layout) {
  return format("{} {} with strides {}", dtype, layout.sizes, layout.strides);
}

void check_node(const Problem& problem, int index, Flaw flaw) {
  const Node& node = problem.nodes[index];
  SINTER_CHECK(!flaw, ValueError, "node {} of a problem ({}) {}; record the program again", index,
               text_of(node.recipe.dtype, *node.layout), flaw);
}

void check_read(const Problem& problem, int index, Flaw flaw) {
  const Read& read = problem.reads[index];
  SINTER_CHECK(!flaw, ValueError,
               "read {} of a problem ({} at offset {}) {}; record the program again", index,
               text_of(read.dtype, *read.layout), read.offset, flaw);
}

void verify_uses(const Problem& problem) {
  std::vector<bool> is_read(problem.nodes.size()), is_used(problem.reads.size());
  for (int node = problem.size(); node-- > 0;) {
    const Role role = problem.nodes[node].role;
    if (!is_read[node] && role != Role::Result && role != Role::Destination)
      check_node(problem, node, "is not needed for any result");
    problem.for_each_read(node, [&](const Read& read) {
      is_used[&read - problem.reads.data()] = true;
      if (read.node >= 0) is_read[read.node] = true;
    });
  }
  for (int i = 0; i < std::ssize(problem.reads); ++i)
    if (!is_used[i]) check_read(problem, i, "belongs to no node");
}

// An argument holds the address of one read, or a part of one number, which steps may share.
void verify_arguments(const Problem& problem) {
  std::map<int64_t, std::pair<int64_t, DType>> numbers;  // each part's first argument and dtype
  for (int node = 0; node < problem.size(); ++node)
    for (const auto& [code, source] : problem.steps_of(node))
      for (int part = 0; code.op == Op::number && part <= is_complex(code.dtype); ++part)
        if (const std::pair number(source, code.dtype);
            numbers.try_emplace(source + part, number).first->second != number)
          check_node(problem, node, "has a number with the argument of another");
  std::set<int> addresses;
  for (int i = 0; i < std::ssize(problem.reads); ++i)
    if (const Read& read = problem.reads[i];
        read.node < 0 &&
        (numbers.contains(read.argument) || !addresses.insert(read.argument).second))
      check_read(problem, i, "has the argument of another read or of a number");
}

}  // namespace

// Each check relies on those before it.
void verify(const Problem& problem) {
  SINTER_CHECK(problem.size() >= 1 && problem.size() <= kMaxNodes && problem.input_arguments >= 1,
               ValueError,
               "a problem has {} nodes and {} arguments, but needs 1 to {} nodes and an argument; "
               "record the program again",
               problem.size(), problem.input_arguments, kMaxNodes);
  for (int node = 0; node < problem.size(); ++node)
    check_node(problem, node, flaw_of_node(problem, node));
  verify_uses(problem);
  for (int i = 0; i < std::ssize(problem.reads); ++i) {
    check_read(problem, i, flaw_of_read(problem, problem.reads[i]));
    check_read(problem, i, flaw_of_view(problem, problem.reads[i]));
  }
  verify_arguments(problem);
  for (int node = 0; node < problem.size(); ++node)
    check_node(problem, node, flaw_of_sizes(problem, node));
  SINTER_CHECK(are_bodies_sound(problem), ValueError,
               "a problem has a scan whose body is not its own; record the program again");
}

bool has_sound_layouts(const Problem& problem) {
  for (int node = 0; node < problem.size(); ++node)
    if (flaw_of_sizes(problem, node)) return false;
  return are_bodies_sound(problem) && std::ranges::none_of(problem.reads, [&](const Read& read) {
           return flaw_of_view(problem, read) != nullptr;
         });
}

}  // namespace sinter::problem
