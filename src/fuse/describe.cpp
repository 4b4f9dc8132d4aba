#include "fuse/describe.hpp"

#include <cmath>
#include <functional>
#include <numeric>
#include <set>
#include <sstream>

#include "fuse/kernels.hpp"
#include "fuse/outline.hpp"
#include "fuse/procedures.hpp"
#include "fuse/products.hpp"
#include "fuse/replay.hpp"
#include "loops/cost.hpp"
#include "loops/text.hpp"
#include "problem/text.hpp"
#include "product/text.hpp"
#include "support/format.hpp"

namespace sinter::fuse {
namespace {

using problem::Problem;

const char* because(Reason reason) {
  switch (reason) {
    case Reason::Asked: return "it is the result";
    case Reason::Written: return "it is the destination";
    case Reason::Kept: return "it is still held and has been computed before";
    case Reason::Scan: return "it comes from a scan, whose steps its reader cannot follow";
    case Reason::Scatter: return "a scatter writes it, in the order of its values";
    case Reason::NotAffine:
      return "it is read through a reshape that its inputs' strides cannot follow";
    case Reason::SeveralOffsets:
      return "it is read at several offsets, each of which would compute it again";
    case Reason::SeveralLoops:
      return "several long loops read it, each of which would compute it again";
    case Reason::SeveralKernels:
      return "several kernels read it, each of which would compute it again";
    case Reason::Broadcast: return "it is costly, and a broadcast would compute it again and again";
    case Reason::LoopOrder:
      return "it is a reduction that the loops of its reader would repeat or keep out of vectors";
    case Reason::PartlyRead: return "it can fault, also in the elements that its reader leaves out";
    case Reason::SlowLoops:
      return "its reader's loops would be slower with it than the two are apart";
    case Reason::Opaque: return "it is computed in register tiles, by a procedure or in bands";
    case Reason::Factor:
      return "register tiles, a procedure, bands or replayed steps read it, which cannot compute "
             "it";
    case Reason::TooLarge: break;
  }
  return "fusing it would make the kernel too large";
}

// The arguments of what the group reads from memory.
std::set<int> inputs_of(const Shaped& problem, const Partition& partition, const Group& group) {
  std::set<int> inputs;
  for (const int node : group.nodes)
    problem.for_each_read(node, [&](const Shaped::Read& read) {
      if (read.node < 0 ||
          (partition.reasons[read.node] && !std::ranges::count(group.nodes, read.node)))
        inputs.insert(problem.argument_of(read));
    });
  return inputs;
}

std::string how_often(double repeats) {
  if (repeats < 0.95) return format("for {}% of its elements", std::ceil(100 * repeats));
  const double rounded = std::round(10 * repeats) / 10;
  return rounded == 1 ? "once" : format("{} times", rounded);
}

using Namer = std::function<std::string(int argument)>;

std::string describe_trees(const loops::Forest& forest, const Namer& name,
                           loops::Addresses addresses) {
  std::string outlines, trees;
  double bytes = 0;
  for (const loops::Tree& tree : forest.trees) {
    outlines += format("  loops   {}\n", outline_of(tree));
    bytes += bytes_moved(tree.nest, addresses);
    std::istringstream lines(to_text(tree, name));
    const char* head = "tree";
    for (std::string line; std::getline(lines, line); head = "    ")
      trees += format("  {}    {}\n", head, line);
  }
  return format("{}  moves   {} bytes\n{}", outlines, static_cast<uint64_t>(std::min(bytes, 1e19)),
                trees);
}

std::string describe_precompiled(const Shaped& problem, int node, const Namer& name) {
  if (problem.nodes[node].recipe.kind == problem::Kind::Procedure) {
    procedure::Call call{};
    write_call(problem, node, call);
    return to_text(call, name);
  }
  product::Product product{};
  write_product(problem, node, product);
  return to_text(product, name);
}

std::string describe_work(const Outline& outline, const Group& group, const loops::Forest& forest,
                          const Namer& name, loops::Addresses addresses);

// The kernels of a band or of a step, which is planned like any problem.
std::string describe_part(const Outline& outline, const Namer& name) {
  const Shaped& problem = outline.problem();
  const auto [partition, forests] = kernels_of(problem);
  std::string text;
  for (const loops::Forest* forest = forests.data(); const Group& group : partition.groups) {
    for (const int node : group.stored) {
      IntList sizes;
      for (const Size size : problem.nodes[node].layout->sizes) sizes.push_back(size.sample());
      text += format("  step    {} of {}\n", sizes, name(problem.argument_of(node)));
    }
    text += describe_work(outline, group, *forest++, name, {});
  }
  return text;
}

// Names a part's nodes as the whole problem does. `whole_of` gives the argument there for an input.
template <class WholeOf>
Namer namer_of(const Shaped& part, std::span<const int> nodes, const Shaped& whole,
               const Namer& whole_name, WholeOf whole_of) {
  return [&, nodes, whole_of](int argument) {
    const int node = argument - part.argument_of(0);
    if (node == part.size()) return std::string("scratch");
    return whole_name(node >= 0 ? whole.argument_of(nodes[node]) : whole_of(argument));
  };
}

// The steps of the series that has the most bands.
std::string describe_pipeline(const Shaped& whole, std::span<const Band> bands, const Namer& name) {
  const auto count_of = [](const Band& band) {
    return std::reduce(band.counts.begin(), band.counts.end(), Size(1), std::multiplies()).sample();
  };
  const Band& band = *std::ranges::max_element(bands, {}, count_of);
  const auto whole_of = [&](int argument) {
    return std::ranges::find(band.arguments, argument, &Band::Argument::own)->whole;
  };
  int64_t count = 0;
  for (const Band& own : bands) count += count_of(own);
  return format("  bands   {}\n", count) +
         describe_part(Outline::settled(*band.problem),
                       namer_of(*band.problem, band.nodes, whole, name, whole_of));
}

std::string describe_replay(const Shaped& whole, const Shaped::Cell& cell, const Namer& name) {
  const StepProblem step = step_of(whole, cell);
  return format("  replays {} times\n", whole.nodes[cell.recurrence].layout->numel) +
         describe_part(Outline(*step.problem),
                       namer_of(*step.problem, step.nodes, whole, name, std::identity()));
}

std::string describe_work(const Outline& outline, const Group& group, const loops::Forest& forest,
                          const Namer& name, loops::Addresses addresses) {
  if (!group.is_opaque) return describe_trees(forest, name, addresses);
  const Shaped& problem = outline.problem();
  const int node = group.stored[0];
  if (const int cell = problem.notes[node].cell; cell >= 0)
    return describe_replay(problem, problem.cells[cell], name);
  const std::span<const Band> bands = outline.bands_of(node);
  return bands.empty() ? describe_precompiled(problem, node, name)
                       : describe_pipeline(problem, bands, name);
}

}  // namespace

std::string describe(const Problem& problem, std::span<const uint64_t> arguments) {
  const Shaped whole(problem);
  const Outline outline(whole);
  const auto [partition, forests] = kernels_of(outline.problem());
  const Namer name = [&](int argument) { return name_of(problem, argument); };
  std::string text;
  int number = 0;
  for (const Group& group : partition.groups) {
    text += format("kernel {} of {}\n", ++number, partition.groups.size());
    for (const int argument : inputs_of(outline.problem(), partition, group))
      text += format("  input   {}\n", declaration_of(problem, argument));
    const bool has_bands = !outline.bands_of(group.stored[0]).empty();
    for (const double* repeats = group.repeats.data(); const int node : outline.nodes_of(group))
      text += format("  fuses   {} = {}, computed {}\n", name(problem.argument_of(node)),
                     formula_of(problem, node), has_bands ? "in bands" : how_often(*repeats++));
    for (const int node : group.stored)
      text += format("  output  {}, stored because {}\n",
                     declaration_of(problem, problem.argument_of(node)),
                     because(partition.reasons[node].value()));
    text += describe_work(outline, group, forests[number - 1], name, arguments);
  }
  return text;
}

std::string draw(const Problem& problem) {
  const Shaped whole(problem);
  const Outline outline(whole);
  const Partition partition = kernels_of(outline.problem()).partition;
  const auto name = [&](int node) { return name_of(problem, problem.argument_of(node)); };
  std::string text = "digraph sinter {\n  node [shape=box, fontname=monospace];\n";
  for (const problem::Read& read : problem.reads)
    if (read.node < 0)
      text += format("  {} [label=\"{}\", shape=ellipse];\n", name_of(problem, read.argument),
                     declaration_of(problem, read.argument));
  int number = 0;
  for (const Group& group : partition.groups) {
    ++number;
    text += format("  subgraph cluster_{} {\n    label=\"kernel {}\";\n", number, number);
    for (const int node : outline.nodes_of(group))
      text += format("    {} [label=\"{}\\n{}\"{}];\n", name(node),
                     declaration_of(problem, problem.argument_of(node)), formula_of(problem, node),
                     partition.reasons[node] ? ", style=bold" : "");
    text += "  }\n";
  }
  for (int node = 0; node < problem.size(); ++node) {
    std::set<int> sources;
    problem.for_each_read(
        node, [&](const problem::Read& read) { sources.insert(problem.argument_of(read)); });
    for (const int source : sources)
      text += format("  {} -> {};\n", name_of(problem, source), name(node));
  }
  return text + "}\n";
}

}  // namespace sinter::fuse
