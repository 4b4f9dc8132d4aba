#include "plan/describe.hpp"

#include <algorithm>
#include <set>

#include "ops/ops.hpp"
#include "support/format.hpp"

namespace sinter::plan {
namespace {

using detail::Op;
using kernel::Prim;

const char* because(Reason reason) {
  switch (reason) {
    case Reason::Asked: return "it is the result";
    case Reason::Written: return "it is the destination";
    case Reason::Kept: return "it is still held and has been computed before";
    case Reason::Scan: return "each element of a running total needs the one before";
    case Reason::NotAffine:
      return "it is read through a reshape that its inputs' strides cannot follow";
    case Reason::SeveralOffsets:
      return "it is read at several offsets, each of which would compute it again";
    case Reason::SeveralKernels:
      return "several kernels read it, each of which would compute it again";
    case Reason::Broadcast: return "it is costly, and a broadcast would compute it again and again";
    case Reason::LoopOrder:
      return "it is a reduction that the loops of its reader would repeat or keep on one thread";
    case Reason::PartlyRead: return "it can fault, also in the elements that its reader leaves out";
    case Reason::TooLarge: break;
  }
  return "fusing it would make the kernel too large";
}

std::string name_of_node(int node) { return format("t{}", node); }

std::string name_of_read(const Read& read) {
  return read.node < 0 ? format("in{}", read.argument) : name_of_node(read.node);
}

std::string shape_of(DType dtype, const Layout& layout) {
  return format("{} {} strides {}", dtype, layout.sizes, layout.strides);
}

std::string joined(const std::vector<std::string>& items, const char* separator = ", ") {
  std::string text;
  for (const std::string& item : items) text.append(text.empty() ? "" : separator).append(item);
  return text;
}

// The node as a formula of what it reads.
std::string formula_of(const Problem& problem, int node) {
  std::vector<std::string> stack;
  for (const auto& [code, source] : problem.steps_of(node)) {
    if (code.op == Op::leaf || code.op == Op::number) {
      stack.push_back(code.op == Op::leaf ? name_of_read(problem.reads[source]) : "number");
      continue;
    }
    const std::vector<std::string> operands(stack.end() - code.arity, stack.end());
    stack.resize(stack.size() - code.arity);
    stack.push_back(format("{}({})",
                           code.op == Op::convert ? dtype_name(code.dtype) : ops::name_of(code.op),
                           joined(operands)));
  }
  const Recipe& recipe = problem.nodes[node].recipe;
  switch (recipe.kind) {
    case Kind::Map: return stack.back();
    case Kind::Positions: return "positions()";
    case Kind::Reduce:
      return format("{}({}, dim {})", kernel::name_of(recipe.combine), stack.back(), recipe.dim);
    case Kind::Scan:
      return format("running_{}({}, dim {})", kernel::name_of(recipe.combine), stack.back(),
                    recipe.dim);
    case Kind::Concatenate: return format("cat({}, dim {})", joined(stack), recipe.dim);
    case Kind::Lookup: break;
  }
  return format("lookup({})", joined(stack));
}

// Such as "64 { 1024 in vectors, reducing; 1024 in vectors }". Loops over runs and chunks are left
// out.
std::string loops_of(const runtime::Pass& pass) {
  struct Loop {
    std::string head;
    bool reduces = false;
    std::vector<std::string> inner{};
  };
  const auto text_of = [](const Loop& loop) {
    if (loop.head.empty()) return joined(loop.inner, "; ");
    return loop.head + (loop.reduces ? ", reducing" : "") +
           (loop.inner.empty() ? "" : " { " + joined(loop.inner, "; ") + " }");
  };
  std::vector<Loop> open(1);
  for (const kernel::Instruction& in : pass.kernel->program().code) {
    if (in.prim == Prim::Loop || in.prim == Prim::VectorLoop) {
      const bool hidden = in.slot == kernel::kNoAxis || (in.slot == 0 && pass.extents[0] == 1);
      open.push_back(
          {hidden ? "" : format(in.varying ? "{} in vectors" : "{}", pass.extents[in.slot])});
    } else if (in.prim == Prim::Accumulate) {
      open.back().reduces = true;
    } else if (in.prim == Prim::End) {
      const std::string text = text_of(open.back());
      open.pop_back();
      open.back().inner.push_back(text);
    }
  }
  std::string text = text_of(open[0]);
  for (size_t i = pass.outer_extents.size(); i-- > 0;)
    text = format("{} { {} }", pass.outer_extents[i], text);
  const bool transposes = std::ranges::any_of(pass.staged, [](const runtime::Pass::Staged& staged) {
    return staged.role != kernel::Operand::Role::Scratch;
  });
  return transposes ? text + ", in transposed tiles" : text;
}

std::string input_of(const Problem& problem, int argument) {
  if (const int node = argument - problem.argument_of(0); node >= 0)
    return format("{}: {}", name_of_node(node),
                  shape_of(problem.nodes[node].recipe.dtype, *problem.nodes[node].layout));
  const Read& read = *std::ranges::find_if(
      problem.reads, [&](const Read& r) { return r.node < 0 && r.argument == argument; });
  return format("{}: {}", name_of_read(read), shape_of(read.dtype, *read.layout));
}

std::set<int> nodes_of(const Kernel& kernel) {
  std::set<int> nodes(kernel.fused.begin(), kernel.fused.end());
  nodes.insert(kernel.outputs.begin(), kernel.outputs.end());
  return nodes;
}

}  // namespace

std::string describe(const Problem& problem, const Plan& plan) {
  std::string text;
  int number = 0;
  for (const Kernel& kernel : plan.kernels) {
    text += format("kernel {} of {}\n", ++number, plan.kernels.size());
    for (const int argument : kernel.inputs)
      text += format("  input   {}\n", input_of(problem, argument));
    for (const int node : nodes_of(kernel))
      text += format("  fuses   {} = {}\n", name_of_node(node), formula_of(problem, node));
    double bytes = 0;
    for (const runtime::Pass& pass : kernel.launch.passes) {
      text += format("  loops   {}\n", loops_of(pass));
      bytes += pass.bytes;
    }
    for (const int node : kernel.outputs)
      text +=
          format("  output  {}, stored because {}\n", input_of(problem, problem.argument_of(node)),
                 because(*plan.facts[node].stored));
    text += format("  moves   {} bytes\n", static_cast<uint64_t>(std::min(bytes, 1e19)));
  }
  return text;
}

std::string draw(const Problem& problem, const Plan& plan) {
  std::string text = "digraph sinter {\n  node [shape=box, fontname=monospace];\n";
  for (const Read& read : problem.reads)
    if (read.node < 0)
      text += format("  {} [label=\"{}\", shape=ellipse];\n", name_of_read(read),
                     input_of(problem, read.argument));
  int number = 0;
  for (const Kernel& kernel : plan.kernels) {
    text += format("  subgraph cluster_{} {\n    label=\"kernel {}\";\n", number + 1, number + 1);
    ++number;
    for (const int node : nodes_of(kernel))
      text += format("    {} [label=\"{}\\n{}\"{}];\n", name_of_node(node),
                     input_of(problem, problem.argument_of(node)), formula_of(problem, node),
                     plan.facts[node].stored ? ", style=bold" : "");
    text += "  }\n";
  }
  for (int node = 0; node < std::ssize(problem.nodes); ++node) {
    std::set<std::string> sources;
    problem.for_each_read(node, [&](const Read& read) { sources.insert(name_of_read(read)); });
    for (const std::string& source : sources)
      text += format("  {} -> {};\n", source, name_of_node(node));
  }
  return text + "}\n";
}

}  // namespace sinter::plan
