// What a node would cost in a draft: the rules of fusion, in the times of loops/cost.hpp.
#pragma once

#include "fuse/draft.hpp"
#include "fuse/estimate.hpp"

namespace sinter::fuse {

struct Offer {
  double computing;     ///< the copies in the draft; infinite if they cannot be computed there
  double loading;       ///< them from memory instead
  Reason objection;     ///< what speaks most against computing them
  Nesting nesting;      ///< as the draft's would become
  double elements = 0;  ///< that the copies would compute, repeats and all
};

/// Writing the node to memory.
double time_to_store(const Shaped::Node& node, const Estimate& estimate);

/// Computing and storing the node in a kernel of its own.
double time_alone(const Shaped::Node& node, const Estimate& estimate);

Offer offer_for(const Shaped::Node& node, const Estimate& estimate, const List<Copy>& copies,
                const Draft& draft);

/// The copy that the draft could store if it took the offer, and whether a reduction must host it.
struct Storing {
  const Copy* copy;
  bool needs_host;
};
std::optional<Storing> storing_in(const Shaped::Node& node, const List<Copy>& copies,
                                  const Draft& draft, const Offer& offer);

}  // namespace sinter::fuse
