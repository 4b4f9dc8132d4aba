#include "fuse/sequences.hpp"

#include <numeric>

#include "fuse/alignment.hpp"
#include "problem/recurrence.hpp"
#include "support/tuning.hpp"

namespace sinter::fuse {
namespace {

using loops::List;
using problem::Kind;
using problem::Shape;
using problem::Shaped;
using problem::Size;

// A *class* is a set of dimensions that go together. It is *coupled* if a step mixes its indices.
class Classes {
 public:
  Classes(Shaped& problem, Shaped::Cell& cell)
      : problem_(problem), cell_(cell), first_(problem.size(), -1) {
    for (const Shaped::Cell::Member& member : cell.members) {
      first_[member.node] = static_cast<int>(parents_.size());
      parents_.resize(parents_.size() + layout_of(member.node).rank());
    }
    std::iota(parents_.begin(), parents_.end(), 0);
    is_coupled_.resize(parents_.size());
  }

  void run() && {
    for (const Shaped::Cell::Member& member : cell_.members) link_operands(member.node);
    const int widest = std::ranges::max(cell_.members, {}, [&](const auto& member) {
                         return sequences_in(member.node);
                       }).node;
    for (const Shaped::Cell::Member& member : cell_.members) join_or_couple(member.node, widest);
    for (const Shaped::Cell::Member& member : cell_.members) couple_repeats(member.node);
    unroll_channels(widest);
    name_axes(widest);
  }

 private:
  const Shape& layout_of(int node) const { return *problem_.nodes[node].layout; }

  bool is_member(const Shaped::Read& read) const {
    return read.node >= 0 && first_[read.node] >= 0;
  }

  int class_of(int node, int64_t dim) {
    int id = first_[node] + static_cast<int>(dim);
    while (parents_[id] != id) id = parents_[id] = parents_[parents_[id]];
    return id;
  }

  void join(int a, int b) {
    is_coupled_[a] |= is_coupled_[b];
    parents_[b] = a;
  }

  void couple(int node, uint64_t dims) {
    loops::for_each_axis(dims, [&](int dim) { is_coupled_[class_of(node, dim)] = 1; });
  }

  bool counts_steps(int node, int64_t dim) const {
    const problem::Recipe& recipe = problem_.nodes[node].recipe;
    return recipe.kind == Kind::Recurrence || (recipe.kind == Kind::Stacked && recipe.dim == dim);
  }

  // Those that are not coupled so far, innermost first.
  IntList free_dims(int node) {
    IntList dims;
    for (const int64_t d : layout_of(node).innermost_first)
      if (!counts_steps(node, d) && !is_coupled_[class_of(node, d)]) dims.push_back(d);
    return dims;
  }

  double sequences_in(int node) {
    double count = 1;
    for (const int64_t d : free_dims(node)) count *= layout_of(node).sizes[d].roughly();
    return count;
  }

  void link(int node, const Shaped::Read& read) {
    if (!is_member(read)) return;
    const Alignment alignment = alignment_of(problem_, node, read);
    for (const auto [own, base] : alignment.pairs)
      join(class_of(node, own), class_of(read.node, base));
    couple(node, alignment.crossing);
    couple(read.node, alignment.mixed);
  }

  void link_operands(int node) {
    const Kind kind = problem_.nodes[node].recipe.kind;
    if (kind == Kind::State)
      link(node, next_of(problem_, cell_.recurrence, node));
    else if (problem::is_result(kind))
      link(node, collected_by(problem_, node));
    else if (kind != Kind::Recurrence)
      problem_.for_each_read(node, [&](const Shaped::Read& read) { link(node, read); });
  }

  // Parts of a body that never meet share the loops of the widest, where they are as long.
  void join_or_couple(int node, int widest) {
    for (const int64_t d : free_dims(node)) {
      const int own = class_of(node, d);
      const IntList dims = free_dims(widest);
      if (std::ranges::any_of(dims, [&](int64_t k) { return class_of(widest, k) == own; }))
        continue;
      const auto* alike = std::ranges::find_if(dims, [&](int64_t k) {
        return layout_of(widest).sizes[k] == layout_of(node).sizes[d] &&
               count_of(node, class_of(widest, k)) == 0;
      });
      if (alike == dims.end())
        is_coupled_[own] = 1;
      else
        join(class_of(widest, *alike), own);
    }
  }

  int count_of(int node, int wanted) {
    return static_cast<int>(std::ranges::count_if(
        free_dims(node), [&](int64_t d) { return class_of(node, d) == wanted; }));
  }

  // As in a state that is added to its own transpose.
  void couple_repeats(int node) {
    for (const int64_t d : free_dims(node))
      if (count_of(node, class_of(node, d)) > 1) is_coupled_[class_of(node, d)] = 1;
  }

  // Whether all memory that the node touches goes on from the one class into the other.
  bool can_merge(int node, int outer, int inner, Size channels) {
    const auto stride_of = [&](const Shape& view, int wanted) {
      for (const int64_t d : free_dims(node))
        if (const size_t back = layout_of(node).rank() - d; class_of(node, d) == wanted)
          return back > view.rank() ? Size() : view.stride_along(view.rank() - back);
      return Size();
    };
    const auto continues = [&](const Shape& view) {
      return stride_of(view, outer) == stride_of(view, inner) * channels;
    };
    if (problem::is_result(problem_.nodes[node].recipe.kind)) return continues(layout_of(node));
    bool merges = true;
    problem_.for_each_read(node, [&](const Shaped::Read& read) {
      merges &= is_member(read) || continues(*read.layout);
    });
    return merges;
  }

  // A few channels would make a poor vector loop, or leave gaps in that of the next dimension.
  void unroll_channels(int widest) {
    const IntList dims = free_dims(widest);
    if (dims.empty() || layout_of(widest).sizes[dims[0]] > tuning::kFewChannels) return;
    const int inner = class_of(widest, dims[0]);
    is_coupled_[inner] =
        dims.size() == 1 || !std::ranges::all_of(cell_.members, [&](const auto& member) {
          return can_merge(member.node, class_of(widest, dims[1]), inner,
                           layout_of(widest).sizes[dims[0]]);
        });
  }

  void name_axes(int widest) {
    IntList dims = free_dims(widest);
    std::ranges::reverse(dims);
    List<int> classes;
    problem::Sizes sizes;
    for (const int64_t d : dims) {
      classes.push_back(class_of(widest, d));
      sizes.push_back(layout_of(widest).sizes[d]);
    }
    sizes.push_back(layout_of(cell_.recurrence).numel);
    problem::Sizes strides(sizes.size(), 1);
    for (size_t d = sizes.size(); d-- > 1;) strides[d - 1] = strides[d] * sizes[d];
    cell_.domain = problem_.hold({std::move(sizes), std::move(strides)});

    for (auto& [node, axes] : cell_.members) {
      axes = IntList::filled(layout_of(node).rank(), -1);
      for (const int64_t d : free_dims(node))
        axes[d] = std::ranges::find(classes, class_of(node, d)) - classes.begin();
      for (size_t d = 0; d < axes.size(); ++d)
        if (counts_steps(node, static_cast<int64_t>(d))) axes[d] = std::ssize(classes);
    }
  }

  Shaped& problem_;
  Shaped::Cell& cell_;
  List<int> first_;  // the number of each member's dimension 0
  List<int> parents_;
  List<uint8_t> is_coupled_;
};

}  // namespace

void find_sequences(Shaped& problem, Shaped::Cell& cell) { Classes(problem, cell).run(); }

}  // namespace sinter::fuse
