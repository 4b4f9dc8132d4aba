#include "fuse/nesting.hpp"

#include "support/tuning.hpp"

namespace sinter::fuse {

using loops::axis_bit;
using loops::has;
using loops::includes;

Nesting::Nesting(const loops::Dataflow& flow, List<int> order)
    : flow_(&flow), in_memory_(order), order_(std::move(order)) {
  scopes_.push_back({kRoot, loops::axes_in(order_), {-1, 0, true, true}, 0});
  choose_vector_axis();
}

// The innermost axis in memory, unless it only counts channels.
void Nesting::choose_vector_axis() {
  int best = -1;
  const auto is_wide = [&](int axis) { return flow_->extents[axis] > tuning::kFewChannels; };
  for (const int axis : in_memory_)
    if (!has(unrolled_ | steps_, axis) && (best < 0 || is_wide(axis) || !is_wide(best)))
      best = axis;
  scopes_[kRoot].loop.vector = best < 0 ? 0 : axis_bit(best);
}

int Nesting::holder_of(Axes axes, int scope) const {
  while (scope != kRoot && !has(axes, scopes_[scope].loop.axis)) scope = scopes_[scope].parent;
  return scope;
}

bool Nesting::reaches_root(Axes axes, const Scopes& scopes) const {
  return std::ranges::any_of(scopes, [&](int scope) { return holder_of(axes, scope) == kRoot; });
}

// The parallel loops down to the innermost of `axes`.
Axes Nesting::loops_around(Axes axes) const {
  Axes around = 0;
  for (const int axis : order_) {
    if (includes(around, axes & ~unrolled_)) break;
    around |= axis_bit(axis);
  }
  return around & ~unrolled_;
}

// Loops that can keep a value share it with the parallel loops, and any other computes it again.
Nesting::Work Nesting::work_of(Axes axes, const Scopes& scopes) const {
  Work work;
  double shared = 0;
  List<int> holders;
  for (const int scope : scopes) {
    const int holder = holder_of(axes, scope);
    if (std::ranges::count(holders, holder)) continue;
    holders.push_back(holder);
    const Scope& own = scopes_[holder];
    const double elements =
        flow_->volume((holder == kRoot ? loops_around(axes) : own.open) | (axes & unrolled_));
    work.in_vectors &= (axes & own.loop.vector & ~serial_) != 0;
    if (own.loop.can_keep) {
      shared = std::max(shared, elements);
    } else {
      work.elements += elements;
      ++work.passes;
    }
  }
  work.elements += shared;
  work.passes += shared > 0;
  return work;
}

bool Nesting::can_hold(Axes axes, const Scopes& scopes) const {
  axes &= ~unrolled_;
  const auto nests = [&](Axes level) {
    return includes(level, axes) || includes(axes, level & ~unrolled_);
  };
  return std::ranges::all_of(scopes, [&](int scope) {
    const int holder = holder_of(axes, scope);
    return holder == kRoot ? std::ranges::all_of(levels_, nests)
                           : axes == (scopes_[holder].open & ~unrolled_);
  });
}

bool Nesting::must_reorder(Axes axes, const Scopes& scopes) const {
  return reaches_root(axes, scopes) && loops_around(axes) != (axes & ~unrolled_);
}

void Nesting::hold(Axes axes, const Scopes& scopes) {
  if (!reaches_root(axes, scopes) || is_level(axes)) return;
  levels_.push_back(axes);
  List<int> order;
  for (const bool encloses : {true, false})
    for (const int axis : order_)
      if (has(axes & ~unrolled_, axis) == encloses) order.push_back(axis);
  order_ = std::move(order);
}

bool Nesting::is_level(Axes axes) const {
  return std::ranges::any_of(levels_,
                             [&](Axes level) { return includes(unrolled_, level ^ axes); });
}

bool Nesting::can_be_serial(Axes axes) const {
  return std::ranges::all_of(scopes_, [&](const Scope& scope) {
    return !(scope.loop.vector & axes) || includes(axes | unrolled_, scope.open);
  });
}

bool Nesting::can_be_vector(Axes across, Axes axes) const {
  across &= ~serial_ & ~unrolled_;
  return across && std::ranges::all_of(scopes_, [&](const Scope& scope) {
           return !(scope.open & across) || !scope.loop.vector || scope.loop.vector & across ||
                  includes(axes | unrolled_, scope.open);
         });
}

std::optional<Nesting::StoringLoop> Nesting::place_to_store(Axes axes, const Scopes& scopes) const {
  if (reaches_root(axes, scopes)) {
    if (!is_level(axes) && must_reorder(axes, {kRoot})) return std::nullopt;
    return StoringLoop{kRoot, scopes_[kRoot].loop.vector};
  }
  for (const int scope : scopes) {
    const int holder = holder_of(axes, scope);
    if (scopes_[holder].loop.ends_phase && can_hold(axes, {holder}))
      return StoringLoop{holder, scopes_[holder].loop.vector};
  }
  return std::nullopt;
}

int Nesting::scope_within(int parent, Axes open, const ReductionLoop& loop, int wave) {
  const auto same = std::find_if(scopes_.begin() + 1, scopes_.end(), [&](const Scope& scope) {
    return scope.parent == parent && scope.open == open && scope.loop.axis == loop.axis &&
           scope.loop.vector == loop.vector && scope.loop.ends_phase == loop.ends_phase &&
           scope.wave == wave;
  });
  const auto index = static_cast<int>(same - scopes_.begin());
  if (same == scopes_.end()) scopes_.push_back({parent, open, loop, wave});
  return index;
}

Scopes Nesting::enter(Axes axes, const Scopes& scopes, const List<ReductionLoop>& loops) {
  int wave = 0;
  Scopes inside;
  for (const int scope : scopes) {
    wave = std::max(wave, scopes_[scope].wave + 1);
    if (!std::ranges::count(inside, holder_of(axes, scope)))
      inside.push_back(holder_of(axes, scope));
  }
  axes &= ~unrolled_;
  for (const ReductionLoop& loop : loops) {
    if (has(loop.vector, loop.axis)) serial_ |= axes;
    axes |= axis_bit(loop.axis);
    for (int& scope : inside) scope = scope_within(scope, axes, loop, wave);
  }
  return inside;
}

// Parallel axes come first and the last of them first, so that a row's reduction finds the row's.
int Nesting::axis_for(loops::Dataflow& flow, loops::Size extent, Axes taken, bool unrolled) {
  int found = -1;
  for (int axis = 0; axis < std::ssize(flow.extents); ++axis) {
    const bool fits = has(unrolled_, axis) ? unrolled : !unrolled || can_unroll(axis);
    if (flow.extents[axis] == extent && fits && !has(taken, axis) &&
        (found < 0 || has(parallel(), axis)))
      found = axis;
  }
  if (found < 0) found = flow.add_axis(extent);
  if (!unrolled)
    bound_ |= axis_bit(found);
  else if (!has(unrolled_, found))
    unroll(found);
  return found;
}

bool Nesting::can_unroll(int axis) const {
  const Axes then = unrolled_ | axis_bit(axis);
  return can_split(axis) && flow_->volume(parallel() & then) <= tuning::kMostCopies &&
         flow_->volume(parallel() & ~then) >= tuning::kLanes &&
         terms_ * flow_->volume(axis_bit(axis)) <= tuning::kMostUnrolledTerms;
}

void Nesting::unroll(int axis) {
  unrolled_ |= axis_bit(axis);
  terms_ *= flow_->volume(axis_bit(axis) & parallel());
  choose_vector_axis();
}

bool Nesting::unroll_around(Axes axes) {
  const Axes before = unrolled_;
  for (auto axis = in_memory_.rbegin(); axis != in_memory_.rend(); ++axis) {
    const int64_t most = axis == in_memory_.rbegin() ? tuning::kMostChannels
                         : has(axes, *axis)          ? 0
                                                     : tuning::kFewChannels;
    if (flow_->extents[*axis] <= most && can_unroll(*axis)) unroll(*axis);
  }
  return unrolled_ != before;
}

void Nesting::step_along(int axis) {
  steps_ = axis_bit(axis);
  choose_vector_axis();
}

void Nesting::note_split(int axis, int steps) {
  for (List<int>* order : {&in_memory_, &order_})
    order->insert(std::ranges::find(*order, axis) + 1, steps);
  const auto widen = [&](Axes& axes) { axes |= has(axes, axis) ? axis_bit(steps) : 0; };
  widen(serial_);
  for (Axes& level : levels_) widen(level);
  for (Scope& scope : scopes_) {
    widen(scope.open);
    widen(scope.loop.vector);
  }
  choose_vector_axis();
}

}  // namespace sinter::fuse
