#include "problem/text.hpp"

#include <algorithm>
#include <bit>

#include "ops/ops.hpp"
#include "problem/recurrence.hpp"
#include "support/format.hpp"

namespace sinter::problem {
namespace {

using detail::Op;

std::string joined(std::span<const std::string> items) {
  std::string text;
  for (const std::string& item : items) text.append(text.empty() ? "" : ", ").append(item);
  return text;
}

std::string dims_text(uint64_t dims) {
  IntList list;
  for (; dims; dims &= dims - 1) list.push_back(std::countr_zero(dims));
  return list.size() == 1 ? format("dim {}", list[0]) : format("dims {}", list);
}

std::vector<std::string> operands_of(const Problem& problem, int node) {
  std::vector<std::string> stack;
  for (const auto& [code, source] : problem.steps_of(node)) {
    if (code.op == Op::leaf) {
      stack.push_back(name_of(problem, problem.argument_of(problem.reads[source])));
    } else if (code.op == Op::number) {
      stack.emplace_back("number");
    } else {
      const std::string operands = joined(std::span(stack).last(code.arity));
      stack.resize(stack.size() - code.arity);
      stack.push_back(
          format("{}({})", code.op == Op::convert ? dtype_name(code.dtype) : ops::name_of(code.op),
                 operands));
    }
  }
  return stack;
}

}  // namespace

std::string name_of(const Problem& problem, int argument) {
  if (argument == problem.scratch_argument()) return "scratch";
  const int node = argument - problem.argument_of(0);
  return node < 0 ? format("in{}", argument) : format("t{}", node);
}

std::string declaration_of(const Problem& problem, int argument) {
  const auto text = [&](DType dtype, const Layout& layout) {
    return format("{}: {} {} strides {}", name_of(problem, argument), dtype, layout.sizes,
                  layout.strides);
  };
  if (const int node = argument - problem.argument_of(0); node >= 0)
    return text(problem.nodes[node].recipe.dtype, *problem.nodes[node].layout);
  const Read& read = *std::ranges::find_if(
      problem.reads, [&](const Read& r) { return problem.argument_of(r) == argument; });
  return text(read.dtype, *read.layout);
}

std::string formula_of(const Problem& problem, int node) {
  const std::string operands = joined(operands_of(problem, node));
  const Recipe& recipe = problem.nodes[node].recipe;
  const char* const combine = kernel::name_of(recipe.combine);
  switch (recipe.kind) {
    case Kind::Map: return operands;
    case Kind::Positions: return "positions()";
    case Kind::Reduce: return format("{}({}, {})", combine, operands, dims_text(recipe.dims));
    case Kind::Concatenate: return format("cat({}, dim {})", operands, int{recipe.dim});
    case Kind::Contract: return format("product({}, {})", operands, dims_text(recipe.dims));
    case Kind::Lookup: return format("lookup({})", operands);
    case Kind::Scatter: return format("scatter_{}({})", combine, operands);
    case Kind::Procedure:
      return format("{}({}, {})", row_of(recipe.procedure).name, operands, dims_text(recipe.dims));
    case Kind::State: return format("state({})", operands);
    case Kind::Item: return format("item({})", operands);
    case Kind::Recurrence:
      return format("recurrence({}{})", operands, recipe.reverse ? ", in reverse" : "");
    case Kind::Stacked:
    case Kind::Last: break;
  }
  const std::string collected = name_of(problem, problem.argument_of(collected_by(problem, node)));
  return recipe.kind == Kind::Last
             ? format("last({} of {})", collected, operands)
             : format("stacked({} of {}, dim {})", collected, operands, int{recipe.dim});
}

std::string to_text(const Problem& problem) {
  std::string text;
  for (const Read& read : problem.reads)
    if (read.node < 0) text += declaration_of(problem, read.argument) + "\n";
  for (int node = 0; node < problem.size(); ++node)
    text += format("{} = {}\n", declaration_of(problem, problem.argument_of(node)),
                   formula_of(problem, node));
  return text;
}

}  // namespace sinter::problem
