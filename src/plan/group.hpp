// The nodes that one kernel stores, and what the planner's stages tell each other about them.
#pragma once

#include <optional>
#include <vector>

#include "plan/form.hpp"
#include "plan/problem.hpp"

namespace sinter::plan {

/// Why a node is stored.
enum class Reason : uint8_t {
  Asked,
  Written,
  Kept,
  Scan,
  NotAffine,
  SeveralOffsets,
  SeveralKernels,
  Broadcast,
  LoopOrder,
  PartlyRead,
  TooLarge,
};

/// Thrown by any stage that finds a node better stored than fused. Planning then goes on with it
/// stored.
struct MustStore {
  int node;
  Reason reason;
};

/// A step that can raise a fault.
struct Site {
  int node, step;
  bool operator==(const Site&) const = default;
};

/// What is known of each node while a problem is planned.
struct Facts {
  std::optional<Reason> stored;
  bool alone = false;  ///< no other node is stored by its kernel
  double cost = 0;     ///< the instructions of one element, with all that is fused into it
};

struct Group {
  const Problem& problem;
  const std::vector<Facts>& facts;
  Form form;
  std::vector<int> members;  ///< all of the same sizes
  std::vector<Site> sites{};

  bool has(int node) const;
  /// Whether computing `node` that many times over costs more than storing it.
  bool is_worth_storing(int node, double times) const;
  /// The bit that `site` raises. Each has its own, and one node alone never lacks one.
  int bit_of(Site site);
};

}  // namespace sinter::plan
