// What computing each node takes, apart from where it is computed. Times are in nanoseconds.
#pragma once

#include <vector>

#include "loops/linear.hpp"
#include "problem/shaped.hpp"
#include "problem/sum_order.hpp"

namespace sinter::fuse {

using loops::List;
using problem::Shape;
using problem::Shaped;

/// The loops of the reductions that a node is, or that it follows from element for element.
struct Looping {
  enum class Vectors : uint8_t {
    None,    ///< there are no loops
    Along,   ///< they have a vector loop, so none may stand around them
    Across,  ///< they are serial, and want a vector loop over the node's `dim` around them
  };

  Vectors vectors = Vectors::None;
  int dim = -1;
  double terms = 1;  ///< for each element of the node

  explicit operator bool() const { return vectors != Vectors::None; }
};

/// One element of a node, together with the operands that nothing else reads, since those would be
/// fused wherever the node is.
struct ElementCost {
  double in_vectors = 0, alone = 0;  ///< its arithmetic
  double traffic = 0;
  double loads = 0;  ///< a count

  void add(const ElementCost& other, double times);
};

struct Estimate {
  ElementCost element;
  /// The arithmetic of the whole node without its operands, in full vectors.
  double own_time = 0;
  /// Writing or reading one element, if the node is stored.
  double access = 0;
  /// For each copy of its code, whatever the sizes.
  double overhead = 0;
  /// Storing it counts this many times, for the memory that it would take.
  double weight = 1;

  int terms = 0, fault_sites = 0;  ///< its own
  uint64_t inputs = 0;             ///< a bit for each that it is computed from; some share one
  Looping loops;

  std::vector<problem::Phase> phases;  ///< of a Reduce
  size_t unrolled_phases = 0;          ///< the first ones, which are too short to be loops

  bool has_own_loops() const { return unrolled_phases < phases.size(); }
};

std::vector<Estimate> estimates_of(const Shaped& problem);

}  // namespace sinter::fuse
