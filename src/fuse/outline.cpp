#include "fuse/outline.hpp"

#include <set>

#include "fuse/cells.hpp"
#include "fuse/cutting.hpp"
#include "fuse/procedures.hpp"
#include "fuse/products.hpp"
#include "support/tuning.hpp"

namespace sinter::fuse {
namespace {

using problem::Kind;
using problem::Role;

bool is_large(const Shaped::Node& node) {
  return node.layout->numel.roughly() * static_cast<double>(element_size(node.recipe.dtype)) >
         2 * tuning::kBandBytes;
}

bool has_a(const Shaped& problem, Kind kind) {
  return std::ranges::any_of(problem.nodes,
                             [&](const auto& node) { return node.recipe.kind == kind; });
}

bool has_opaque_nodes_or_large_windows(const Shaped& problem) {
  return has_a(problem, Kind::Contract) || has_a(problem, Kind::Procedure) ||
         std::ranges::any_of(problem.reads, [&](const Shaped::Read& read) {
           return read.node >= 0 && is_large(problem.nodes[read.node]) && read.layout->overlaps();
         });
}

// For each node, 0 unless a large one that needs memory lies under it. That may be behind a small
// product and its factor, which the node's pipeline would take in.
List<int> could_gain_by_bands(const Shaped& problem, const Usage& usage) {
  constexpr int kReach = 3;
  List<int> reach(problem.size());
  for (int node = 0; node < problem.size(); ++node)
    problem.for_each_read(node, [&](const Shaped::Read& read) {
      if (read.node < 0 || problem.nodes[read.node].role != Role::Inner) return;
      const bool needs_memory = usage.nodes[read.node].needs_memory;
      reach[node] = std::max(reach[node], needs_memory && is_large(problem.nodes[read.node])
                                              ? kReach
                                              : reach[read.node] - needs_memory);
    });
  return reach;
}

}  // namespace

Outline::Outline(const Shaped& whole) : whole_(whole) {
  const bool has_cells = has_a(whole, Kind::Recurrence),
             has_pipelines = has_opaque_nodes_or_large_windows(whole);
  if (has_cells || has_pipelines) outer_ = Shaped::view_of(whole);
  if (has_cells) find_cells(*outer_);
  if (has_pipelines) find_pipelines();
}

void Outline::find_pipelines() {
  Shaped& outer = *outer_;
  set_products_apart(outer);
  set_procedures_apart(outer);
  drop_unread();
  Usage usage(outer);
  const List<int> could_gain = could_gain_by_bands(outer, usage);
  const auto destinations = std::ranges::count(outer.nodes, Role::Destination, &Shaped::Node::role);
  for (int root = outer.size(); root-- > 0;) {
    const Shaped::Node& node = outer.nodes[root];
    if (node.step_count == 0 || (node.role == Role::Destination && destinations > 1)) continue;
    const std::optional<Cut> cut = could_gain[root] ? best_cut(outer, usage, root) : std::nullopt;
    if ((cut && add_pipeline(usage, root, *cut)) ||
        (usage.is_stored(outer, root) && add_pipeline(usage, root, {})))
      usage = Usage(outer);
  }
}

std::span<const Band> Outline::bands_of(int node) const {
  const auto found = pipelines_.find(node);
  return found == pipelines_.end() ? std::span<const Band>() : found->second;
}

bool Outline::add_pipeline(const Usage& usage, int root, Cut cut) {
  const std::optional<Slicing> slicing = slicing_of(*outer_, usage, root, cut);
  if (!slicing || slicing->members.size() < 2) return false;
  if (cut.dim < 0 &&
      std::ranges::none_of(
          slicing->members,
          [&](const Slicing::Member& member) { return outer_->notes[member.node].is_opaque; }))
    return false;
  std::vector<Band> bands;
  for (size_t series = 0; series < slicing->series.size(); ++series) {
    std::optional<Band> band = band_of(*outer_, *slicing, series);
    if (!band) return false;
    bands.push_back(std::move(*band));
  }
  pipelines_[root] = std::move(bands);
  collapse(*slicing);
  drop_unread();
  return true;
}

void Outline::collapse(const Slicing& slicing) {
  Shaped& outer = *outer_;
  std::vector<problem::BareStep> leaves;
  for (const Slicing::Member& member : slicing.members)
    for (const problem::BareStep& step : outer.steps_of(member.node))
      if (step.code.op == detail::Op::leaf && !slicing.find(outer.reads[step.source].node))
        leaves.push_back(step);
  Shaped::Node& root = outer.nodes[slicing.root()];
  root.recipe = {.kind = Kind::Map, .dtype = root.recipe.dtype};
  root.first_step = static_cast<int32_t>(outer.steps.size());
  root.step_count = static_cast<int16_t>(leaves.size());
  outer.steps.insert(outer.steps.end(), leaves.begin(), leaves.end());
  outer.notes[slicing.root()].is_opaque = true;
}

void Outline::drop_unread() {
  Shaped& outer = *outer_;
  List<uint8_t> is_read(outer.size());
  for (int node = outer.size(); node-- > 0;) {
    if (Shaped::Node& own = outer.nodes[node]; !is_read[node] && own.role == Role::Inner) {
      own.recipe = {.kind = Kind::Positions, .dtype = DType::Int64};
      own.step_count = 0;
      outer.notes[node] = {};
    }
    outer.for_each_read(node, [&](const Shaped::Read& read) {
      if (read.node >= 0) is_read[read.node] = 1;
    });
  }
}

std::vector<int> Outline::nodes_of(const Group& group) const {
  const std::span<const Band> bands = bands_of(group.stored[0]);
  if (bands.empty()) return group.nodes;
  std::set<int> nodes;
  for (const Band& band : bands) nodes.insert(band.nodes.begin(), band.nodes.end());
  return {nodes.begin(), nodes.end()};
}

}  // namespace sinter::fuse
