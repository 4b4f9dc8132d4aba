#include "fuse/offer.hpp"

#include <limits>

#include "loops/cost.hpp"
#include "support/tuning.hpp"

namespace sinter::fuse {
namespace {

using loops::Linear;
using Vectors = Looping::Vectors;

constexpr double kNever = std::numeric_limits<double>::infinity();

// Whether `offset` takes each value below `count` once, as the axes run.
bool visits_each_once(const loops::Dataflow& flow, Linear offset, Size count) {
  std::ranges::sort(offset.parts, {}, [](const Linear::Part& p) { return abs(p.factor); });
  Size next = 1;
  for (const auto [axis, factor] : offset.parts) {
    if (axis >= loops::kMaxAxes || abs(factor) != next) return false;
    next *= flow.extents[axis];
  }
  return next == count;
}

class Offerer {
 public:
  Offerer(const Shaped::Node& node, const Estimate& estimate, const List<Copy>& copies,
          const Draft& draft)
      : node_(node), estimate_(estimate), copies_(copies), draft_(draft), flow_(draft.flow()) {}

  Offer with(Nesting nesting) const {
    Offer offer{0, 0, copies_.size() > 1 ? Reason::SeveralOffsets : Reason::Broadcast,
                std::move(nesting)};
    double arithmetic = 0, passes = 0;
    for (const Copy& copy : copies_) {
      const Placing placing = place(copy, offer);
      const Nesting::Work work = offer.nesting.work_of(copy.axes, copy.context.scopes);
      const double count = work.elements * copy.context.share;
      const bool in_vectors = placing == Placing::Free ? work.in_vectors : placing == Placing::Held;
      arithmetic += count * (in_vectors ? estimate_.element.in_vectors + gathers_of(copy)
                                        : estimate_.element.alone);
      offer.elements += count;
      passes = std::max(passes, work.passes);
      if (work.passes > 1 && offer.objection == Reason::Broadcast)
        offer.objection = Reason::SeveralLoops;
      offer.nesting.add_terms(estimate_.terms, copy.axes);
    }
    const double moved = std::min(offer.elements, passes * node_.layout->numel.roughly());
    offer.loading =
        moved * estimate_.access + offer.elements * loops::time_per_element(1, node_.recipe.dtype);
    offer.computing += std::max(arithmetic, moved * estimate_.element.traffic) +
                       overhead_of(offer) - tuning::kHiddenShare * draft_.time;
    if (is_too_large(offer.nesting)) refuse(offer, Reason::TooLarge);
    return offer;
  }

 private:
  enum class Placing : uint8_t {
    Free,         // wherever the loops leave it
    Held,         // in loops over its own axes alone
    HeldSerially  // the same, but without the vector loop that it wants
  };

  static void refuse(Offer& offer, Reason reason) {
    offer.computing = kNever;
    offer.objection = reason;
  }

  Placing place(const Copy& copy, Offer& offer) const {
    if (draft_.is_ordered && estimate_.has_own_loops()) refuse(offer, Reason::LoopOrder);
    if (!estimate_.loops || draft_.is_ordered) return Placing::Free;
    const bool suits = suits_the_vectors(copy, offer.nesting);
    const bool must_hold = estimate_.has_own_loops();
    if (!suits || !can_hold(copy, offer.nesting)) offer.objection = Reason::LoopOrder;
    if (can_hold(copy, offer.nesting) &&
        (suits || (must_hold && estimate_.loops.vectors == Vectors::Across))) {
      offer.nesting.hold(copy.axes, copy.context.scopes);
      return suits ? Placing::Held : Placing::HeldSerially;
    }
    if (must_hold) refuse(offer, Reason::LoopOrder);
    return Placing::Free;
  }

  bool suits_the_vectors(const Copy& copy, const Nesting& nesting) const {
    const auto [vectors, dim, terms] = estimate_.loops;
    if (vectors == Vectors::Along) return nesting.can_be_serial(copy.axes);
    return dim < 0 || nesting.can_be_vector(flow_.axes_of(copy.point[dim]), copy.axes);
  }

  // Loops leave the order of memory only for a reduction that has about as much to do as they.
  bool can_hold(const Copy& copy, const Nesting& nesting) const {
    if (!nesting.can_hold(copy.axes, copy.context.scopes)) return false;
    const double others =
        draft_.layout().numel.roughly() - flow_.volume(copy.axes) * estimate_.loops.terms;
    return others * estimate_.access <= tuning::kKernelTime ||
           !nesting.must_reorder(copy.axes, copy.context.scopes);
  }

  // At a computed index the stored node would take one gather, and each of its loads takes one.
  double gathers_of(const Copy& copy) const {
    const bool is_computed =
        !copy.offset.parts.empty() && copy.offset.parts.back().variable >= loops::kMaxAxes;
    if (!is_computed || estimate_.loops) return 0;
    return std::max(estimate_.element.loads - 1, 0.0) *
           loops::time_per_element(tuning::kGatherInstructions, node_.recipe.dtype);
  }

  double overhead_of(const Offer& offer) const {
    const auto copies = static_cast<double>(copies_.size());
    const double unrolled_terms =
        offer.nesting.terms() - draft_.nesting.terms() - copies * estimate_.terms;
    return copies * estimate_.overhead + unrolled_terms * tuning::kTermTime;
  }

  bool is_too_large(const Nesting& nesting) const {
    return nesting.terms() > tuning::kMostTerms ||
           draft_.group.sites.size() + estimate_.fault_sites > kernel::kMaxFaults ||
           (!estimate_.phases.empty() &&
            flow_.extents.size() + copies_.size() * std::popcount(node_.recipe.dims) >
                loops::kMaxAxes / 2);
  }

  const Shaped::Node& node_;
  const Estimate& estimate_;
  const List<Copy>& copies_;
  const Draft& draft_;
  const loops::Dataflow& flow_;
};

}  // namespace

double time_to_store(const Shaped::Node& node, const Estimate& estimate) {
  return estimate.weight * node.layout->numel.roughly() * estimate.access;
}

double time_alone(const Shaped::Node& node, const Estimate& estimate) {
  return tuning::kKernelTime + estimate.overhead +
         estimate.weight * node.layout->numel.roughly() *
             std::max(estimate.element.in_vectors, estimate.element.traffic + estimate.access);
}

// Unrolling makes a kernel for one exact size, so it is tried only to spare a kernel.
Offer offer_for(const Shaped::Node& node, const Estimate& estimate, const List<Copy>& copies,
                const Draft& draft) {
  if (copies.empty()) return {kNever, 0, Reason::NotAffine, draft.nesting};
  const Offerer offerer(node, estimate, copies, draft);
  Offer looped = offerer.with(draft.nesting);
  const double stored = time_alone(node, estimate) + looped.loading;
  if (looped.computing <= stored) return looped;
  Nesting nesting = draft.nesting;
  if (!nesting.unroll_around(copies[0].axes)) return looped;
  Offer unrolled = offerer.with(std::move(nesting));
  unrolled.loading = looped.loading;
  return std::move(unrolled.computing <= stored ? unrolled : looped);
}

std::optional<Storing> storing_in(const Shaped::Node& node, const List<Copy>& copies,
                                  const Draft& draft, const Offer& offer) {
  if (draft.is_ordered || offer.computing == kNever) return std::nullopt;
  for (const Copy& copy : copies) {
    if (copy.context.guard >= 0 || draft.flow().axes_of(copy.offset) != copy.axes ||
        !visits_each_once(draft.flow(), copy.offset, node.layout->numel))
      continue;
    const auto place = offer.nesting.place_to_store(copy.axes, copy.context.scopes);
    if (!place) continue;
    bool scatters = false;
    loops::for_each_axis(place->vector & copy.axes, [&](int axis) {
      const Size stride = copy.offset.factor_of(axis);
      scatters |= stride < 0 || stride > kernel::kMaxFixedStride;
    });
    if (!scatters) return Storing{&copy, place->scope != kRoot};
  }
  return std::nullopt;
}

}  // namespace sinter::fuse
