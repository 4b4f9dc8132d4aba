#include "problem/resize.hpp"

#include <algorithm>
#include <set>

#include "problem/recurrence.hpp"
#include "problem/verify.hpp"

namespace sinter::problem {
namespace {

// No machine holds a tensor of more elements, or an input that spans more.
constexpr double kMostElements = 0x1p36;

using Sizes = std::vector<Variable>;

// Gives each layout its variables, and ties them together as the nodes demand.
class Inference {
 public:
  Inference(const Problem& problem, std::span<const int> broadcast_reads, Equations& equations)
      : layouts(problem.nodes.size() + problem.reads.size()),
        problem_(problem),
        broadcast_reads_(broadcast_reads),
        equations_(equations),
        is_done_(problem.reads.size()) {
    for (int node = 0; node < problem.size(); ++node) add_node(node);
  }

  std::vector<SymbolicLayout> layouts;
  std::vector<size_t> order;  // of the layouts, each after those that it is made from
  Gaps gaps;

 private:
  size_t index_of(const Read& read) const { return &read - problem_.reads.data(); }
  const Sizes& sizes_of(const Read& read) const {
    return layouts[problem_.nodes.size() + index_of(read)].sizes;
  }

  void set(size_t index, SymbolicLayout layout) {
    layouts[index] = std::move(layout);
    order.push_back(index);
  }

  Sizes unknown_sizes(const Layout& layout, bool ones_stay = false) {
    Sizes sizes;
    for (const int64_t size : layout.sizes)
      sizes.push_back(ones_stay && size == 1 ? equations_.constant(1) : equations_.unknown(size));
    return sizes;
  }

  void fix(Variable size) { equations_.unify(size, equations_.constant(1)); }

  void add_read(const Read& read) {
    const size_t index = index_of(read), place = problem_.nodes.size() + index;
    if (is_done_[index]) return;
    is_done_[index] = true;
    if (read.node < 0) {
      const bool broadcasts = std::ranges::count(broadcast_reads_, static_cast<int>(index)) > 0;
      Sizes sizes = unknown_sizes(*read.layout, broadcasts);
      return set(place, memory_layout(equations_, *read.layout, std::move(sizes), gaps));
    }
    const Node& base = problem_.nodes[read.node];
    set(place, view_layout(equations_, {*read.layout, read.offset, *base.layout, layouts[read.node],
                                        read.dtype == base.recipe.dtype ? 1 : 2}));
  }

  void add_node(int node) {
    problem_.for_each_read(node, [&](const Read& read) { add_read(read); });
    const Node& n = problem_.nodes[node];
    set(node, n.role == Role::Destination
                  ? memory_layout(equations_, *n.layout, result_sizes(node), gaps)
                  : dense_layout(equations_, *n.layout, result_sizes(node)));
    if (n.role == Role::Destination) join_destinations(node);
  }

  void join_destinations(int node) {
    const auto first = std::ranges::find(problem_.nodes, Role::Destination, &Node::role);
    unify(layouts[first - problem_.nodes.begin()].sizes, layouts[node].sizes);
  }

  Sizes result_sizes(int node) {
    switch (problem_.nodes[node].recipe.kind) {
      case Kind::Map: return broadcast(*problem_.nodes[node].layout, problem_.steps_of(node));
      case Kind::Positions: return counted(*problem_.nodes[node].layout);
      case Kind::Reduce: return reduced(node);
      case Kind::Concatenate: return concatenated(node);
      case Kind::Contract: return contracted(node);
      case Kind::Lookup: return looked_up(node);
      case Kind::Scatter: return scattered(node);
      case Kind::Procedure: return batched(node);
      case Kind::State: return sizes_of(problem_.read_of(node, 0));
      case Kind::Item: return item_of(sizes_of(problem_.read_of(node, 0)));
      case Kind::Recurrence: return steps_of(node);
      case Kind::Stacked: return stacked(node);
      case Kind::Last: break;
    }
    return sizes_of(collected_by(problem_, node));
  }

  void unify(const Sizes& a, const Sizes& b) {
    for (size_t dim = 0; dim < a.size(); ++dim) equations_.unify(a[dim], b[dim]);
  }

  Sizes looked_up(int node) {
    const Read& source = problem_.read_of(node, 0);
    follow_coordinates(node, *source.layout, sizes_of(source));
    return broadcast(*problem_.nodes[node].layout, problem_.steps_of(node).subspan(1));
  }

  Sizes scattered(int node) {
    const Layout& layout = *problem_.nodes[node].layout;
    const auto steps = problem_.steps_of(node);
    broadcast(*problem_.read_of(node, 0).layout, steps.first(1 + layout.rank()));
    const Sizes sizes = broadcast(layout, steps.subspan(1 + layout.rank()));
    follow_coordinates(node, layout, sizes);
    return sizes;
  }

  // The cores keep their sizes.
  Sizes batched(int node) {
    const Node& own = problem_.nodes[node];
    const auto keep = [&](Variable size) {
      equations_.unify(size, equations_.constant(equations_.original(size)));
    };
    const Sizes sizes = unknown_sizes(*own.layout);
    for (size_t dim = 0; dim < sizes.size(); ++dim) {
      const bool is_core = (own.recipe.dims >> dim & 1) != 0;
      if (is_core) keep(sizes[dim]);
      problem_.for_each_read(node, [&](const Read& read) {
        if (is_core || read.layout->sizes[dim] != own.layout->sizes[dim])
          keep(sizes_of(read)[dim]);
        else
          equations_.unify(sizes_of(read)[dim], sizes[dim]);
      });
    }
    return sizes;
  }

  static Sizes item_of(const Sizes& sequence) { return {sequence.begin() + 1, sequence.end()}; }

  Sizes steps_of(int recurrence) {
    const Sizes steps = unknown_sizes(*problem_.nodes[recurrence].layout);
    for (int i = 0; i < state_count(problem_.nodes[recurrence].recipe); ++i)
      unify(layouts[problem_.read_of(recurrence, 2 * i).node].sizes,
            sizes_of(problem_.read_of(recurrence, 2 * i + 1)));
    for (const int node : placeholders_of(problem_, open_levels(problem_), recurrence))
      if (problem_.nodes[node].recipe.kind == Kind::Item)
        equations_.unify(steps[0], sizes_of(problem_.read_of(node, 0))[0]);
    return steps;
  }

  Sizes stacked(int node) {
    Sizes sizes = sizes_of(collected_by(problem_, node));
    sizes.insert(sizes.begin() + problem_.nodes[node].recipe.dim,
                 layouts[problem_.read_of(node, 0).node].sizes[0]);
    return sizes;
  }

  // Positions count along some dimensions, and are broadcast along the others.
  Sizes counted(const Layout& layout) { return unknown_sizes(layout, layout.numel > 1); }

  // A size of 1 is fixed if it is repeated, or if it comes only from operands where it is fixed.
  Sizes broadcast(const Layout& layout, std::span<const BareStep> steps) {
    const Sizes sizes = unknown_sizes(layout);
    uint64_t fixed = 0, tied = 0;
    for (const BareStep& step : steps) {
      if (step.code.op != detail::Op::leaf) continue;
      const Sizes& operand = sizes_of(problem_.reads[step.source]);
      size_t dim = sizes.size() - operand.size();
      for (const Variable size : operand) {
        if (equations_.original(size) != layout.sizes[dim]) fix(size);
        const bool stays_one = equations_.original(size) == 1 && equations_.is_constant(size);
        if (!stays_one) equations_.unify(size, sizes[dim]);
        (stays_one ? fixed : tied) |= uint64_t{1} << dim++;
      }
    }
    for (size_t dim = 0; dim < sizes.size(); ++dim)
      if ((fixed & ~tied) >> dim & 1 && layout.sizes[dim] == 1) fix(sizes[dim]);
    return sizes;
  }

  Sizes reduced(int node) {
    Sizes sizes = sizes_of(problem_.read_of(node, 0));
    for (size_t dim = 0; dim < sizes.size(); ++dim)
      if (problem_.nodes[node].recipe.dims >> dim & 1) sizes[dim] = equations_.constant(1);
    return sizes;
  }

  // Where one factor has size 1 and the other could vary, the first is taken to broadcast.
  Sizes contracted(int node) {
    const Sizes& right = sizes_of(problem_.read_of(node, 1));
    Sizes sizes = sizes_of(problem_.read_of(node, 0));
    for (size_t dim = 0; dim < sizes.size(); ++dim) {
      const auto broadcasts = [&](Variable size, Variable other) {
        return equations_.original(size) == 1 &&
               (equations_.original(other) > 1 || equations_.is_constant(size));
      };
      const bool is_summed = (problem_.nodes[node].recipe.dims >> dim & 1) != 0;
      if (!is_summed && broadcasts(sizes[dim], right[dim]))
        fix(std::exchange(sizes[dim], right[dim]));
      else if (!is_summed && broadcasts(right[dim], sizes[dim]))
        fix(right[dim]);
      else
        equations_.unify(sizes[dim], right[dim]);
      if (is_summed) sizes[dim] = equations_.constant(1);
    }
    return sizes;
  }

  Sizes concatenated(int node) {
    const size_t along = problem_.nodes[node].recipe.dim;
    Sizes sizes = sizes_of(problem_.read_of(node, 0));
    for (int step = 1; step < problem_.nodes[node].step_count; ++step) {
      const Sizes& part = sizes_of(problem_.read_of(node, step));
      for (size_t dim = 0; dim < sizes.size(); ++dim)
        if (dim != along) equations_.unify(sizes[dim], part[dim]);
      sizes[along] = equations_.plus(sizes[along], part[along]);
    }
    return sizes;
  }

  // An index that only counts along a whole dimension of what it indexes is as long as that.
  void follow_coordinates(int node, const Layout& indexed, const Sizes& sizes) {
    for (size_t own = 0; own < indexed.rank(); ++own) {
      const Read& index = problem_.read_of(node, static_cast<int>(own) + 1);
      const int64_t size = indexed.sizes[own];
      if (index.node < 0 || problem_.nodes[index.node].recipe.kind != Kind::Positions ||
          index.layout->numel != size)
        continue;
      for (size_t dim = 0; dim < index.layout->rank(); ++dim) {
        if (index.layout->sizes[dim] == size && (size > 1 || dim == own))
          equations_.unify(sizes_of(index)[dim], sizes[own]);
        else if (index.layout->sizes[dim] == 1)
          fix(sizes_of(index)[dim]);
      }
    }
  }

  const Problem& problem_;
  std::span<const int> broadcast_reads_;
  Equations& equations_;
  std::vector<bool> is_done_;
};

// Null if the sizes are out of range.
LayoutRef evaluated(const SymbolicLayout& layout, const std::vector<int64_t>& values) {
  IntList sizes, strides;
  double count = 1, span = 0;
  for (size_t dim = 0; dim < layout.sizes.size(); ++dim) {
    sizes.push_back(values[layout.sizes[dim]]);
    strides.push_back(values[layout.strides[dim]]);
    if (sizes.back() < 1) return {};
    count *= static_cast<double>(sizes.back());
    span += static_cast<double>(sizes.back() - 1) * static_cast<double>(std::abs(strides.back()));
  }
  return std::max(count, span) <= kMostElements ? make_layout("resize", sizes, strides)
                                                : LayoutRef();
}

}  // namespace

Resizer::Resizer(const Problem& problem, std::span<const int> broadcast_reads) : problem_(problem) {
  Inference inference(problem, broadcast_reads, equations_);
  layouts_ = std::move(inference.layouts);
  std::set<Variable> seen;
  for (const size_t layout : inference.order)
    for (size_t dim = 0; dim < layouts_[layout].sizes.size(); ++dim)
      if (const Variable size = equations_.root(layouts_[layout].sizes[dim]);
          !equations_.is_constant(size) && seen.insert(size).second)
        symbols_.push_back({size, equations_.original(size), layout, dim});
  for (const auto& [place, gap] : inference.gaps) {
    gaps_.push_back({gap, equations_.original(gap)});
    kept_.push_back(gap);
  }
  for (const Symbol& symbol : symbols_) kept_.push_back(symbol.variable);
  std::ranges::sort(std::span(kept_).subspan(gaps_.size()), {},
                    [&](Variable v) { return std::pair(equations_.original(v), v); });
}

uint64_t Resizer::dims_of(const Symbol& symbol, size_t layout) const {
  uint64_t dims = 0;
  for (size_t dim = 0; dim < layouts_[layout].sizes.size(); ++dim)
    dims |= uint64_t{equations_.root(layouts_[layout].sizes[dim]) == symbol.variable} << dim;
  return dims;
}

std::optional<Owned> Resizer::resized(std::span<const Assignment> changes) const {
  const std::optional<std::vector<int64_t>> values = equations_.solve(changes, kept_);
  if (!values) return std::nullopt;
  Owned owned{problem_, {}};
  for (const SymbolicLayout& layout : layouts_)
    if (!owned.hold(evaluated(layout, *values))) return std::nullopt;
  size_t index = 0;
  for (Node& node : owned.problem.nodes) node.layout = owned.layouts[index++].get();
  for (Read& read : owned.problem.reads) {
    read.offset = (*values)[layouts_[index].offset];
    read.layout = owned.layouts[index++].get();
  }
  if (!has_sound_layouts(owned.problem)) return std::nullopt;
  return owned;
}

}  // namespace sinter::problem
