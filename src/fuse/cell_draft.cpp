#include "fuse/cell_draft.hpp"

#include <map>
#include <ranges>

#include "fuse/inline.hpp"
#include "fuse/loader.hpp"
#include "problem/recurrence.hpp"
#include "support/check.hpp"

namespace sinter::fuse {
namespace {

using loops::Linear;
using problem::Kind;
using Is = loops::Term::Is;
using Member = Shaped::Cell::Member;

class CellInliner {
 public:
  CellInliner(const Shaped& problem, std::span<const Estimate> estimates, const Shaped::Cell& cell,
              Draft& draft)
      : problem_(problem),
        estimates_(estimates),
        cell_(cell),
        draft_(draft),
        nest_(draft.group.nest),
        flow_(draft.flow()),
        loader_(problem, draft) {}

  void run() && {
    const Size steps = cell_.domain->sizes.back();
    draft_.step_along(static_cast<int>(cell_.domain->rank()) - 1);
    draft_.step = problem_.nodes[cell_.recurrence].recipe.reverse
                      ? Linear::fixed(steps - 1).add(Linear::of(nest_.steps), -1)
                      : Linear::of(nest_.steps);
    for (const Member& member : cell_.members)
      if (kind_of(member.node) == Kind::State) add_carries(member);
    for (const Member& member : std::views::reverse(cell_.members)) {
      if (kind_of(member.node) == Kind::Recurrence) continue;
      add_roots(member);
      for (const Copy& copy : draft_.take_copies(problem_, member.node)) inline_at(member, copy);
    }
    draft_.nesting.add_terms(flow_.size() / 2, 0);  // about half are loads that were replaced
  }

 private:
  Kind kind_of(int node) const { return problem_.nodes[node].recipe.kind; }

  // Calls `visit` with a point for each index of the dimensions that are unrolled.
  template <class Visit>
  void for_each_point(const Member& member, Visit visit) {
    const Shape& layout = *problem_.nodes[member.node].layout;
    Point point(layout.rank());
    IntList unrolled;
    for (const int64_t d : layout.outermost_first()) {
      const auto axis = static_cast<int>(member.axes[d]);
      if (axis < 0)
        unrolled.push_back(d);
      else
        point[d] = axis == nest_.steps ? draft_.step : Linear::of(axis);
    }
    loops::for_each_index(layout.sizes, unrolled, point, [&] { visit(std::as_const(point)); });
  }

  void add_carries(const Member& state) {
    const Shaped::Node& node = problem_.nodes[state.node];
    for_each_point(state, [&](const Point& point) {
      const auto add = [&](Is is, const Shaped::Read& value, int carry) {
        return flow_.add({.is = is,
                          .dtype = node.recipe.dtype,
                          .operands = {loader_.read(value, point, {}), carry, -1, -1},
                          .argument = static_cast<int>(lasts_.size()),
                          .scope = nest_.parallel,
                          .over = {nest_.steps}});
      };
      const int carry = add(Is::Carry, problem_.read_of(state.node, 0), -1);
      const int last = add(Is::Last, next_of(problem_, cell_.recurrence, state.node), carry);
      lasts_[{state.node, loops::offset_of(point, *node.layout)}] = last;
      nest_.in_each_step.push_back(last);
    });
  }

  int last_of(int state, const Point& point) const {
    const auto found = lasts_.find({state, loops::offset_of(point, *problem_.nodes[state].layout)});
    SINTER_ASSERT(found != lasts_.end());
    return found->second;
  }

  // Each element is computed if the member is stored, and also if it can fault.
  void add_roots(const Member& member) {
    const int node = member.node;
    const bool is_stored = std::ranges::count(draft_.group.stored, node) > 0;
    if (!is_stored && estimates_[node].fault_sites == 0) return;
    const Shaped::Node& own = problem_.nodes[node];
    const Shaped::Read whole{own.layout, 0, node, 0, own.recipe.dtype, -1};
    for_each_point(member, [&](const Point& point) {
      const int term = loader_.read(whole, point, {});
      if (is_stored)
        nest_.outputs.push_back({term, problem_.argument_of(node), offset_of(point, *own.layout),
                                 own.role == problem::Role::Destination});
      else
        nest_.in_each_step.push_back(term);
    });
  }

  void inline_at(const Member& member, const Copy& copy) {
    const int node = member.node;
    if (kind_of(node) < Kind::State)
      inline_copy(problem_, node, estimates_[node], copy, draft_);
    else
      loader_.replace(copy, recurring(node, copy));
  }

  int recurring(int node, const Copy& copy) {
    Point point = copy.point;
    switch (kind_of(node)) {
      case Kind::State: return flow_[last_of(node, point)].operands[1];
      case Kind::Last: return last_of(collected_by(problem_, node).node, point);
      case Kind::Item:
        point.insert(point.begin(), draft_.step);
        return loader_.read(problem_.read_of(node, 0), std::move(point), copy.context);
      default:
        point.erase(point.begin() + problem_.nodes[node].recipe.dim);
        return loader_.read(collected_by(problem_, node), std::move(point), copy.context);
    }
  }

  const Shaped& problem_;
  const std::span<const Estimate> estimates_;
  const Shaped::Cell& cell_;
  Draft& draft_;
  loops::Nest& nest_;
  loops::Dataflow& flow_;
  Loader loader_;
  std::map<std::pair<int, Linear>, int> lasts_;  // by State and by the offset of its element
};

}  // namespace

void inline_cell(const Shaped& problem, std::span<const Estimate> estimates,
                 const Shaped::Cell& cell, Draft& draft) {
  CellInliner(problem, estimates, cell, draft).run();
}

}  // namespace sinter::fuse
