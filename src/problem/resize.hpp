// The problem that the same program would pose at other sizes, as far as one problem can tell.
//
// It is a guess, and a wrong one costs only a kernel that nothing asks for: what comes out is
// always a valid problem, and is never run.
#pragma once

#include <optional>
#include <vector>

#include "problem/owned.hpp"
#include "problem/symbolic_layout.hpp"

namespace sinter::problem {

/// Dimensions that must have one size. Others may still depend on it, as a crop's do.
struct Symbol {
  Variable variable;
  int64_t size;
  size_t layout, dim;  ///< where it first appears; `layout` counts as `layouts_of` does
};

class Resizer {
 public:
  /// Where an operand and its result both have a size of 1, the two grow together, unless the
  /// operand is memory and among the `broadcast_reads`. `problem` is valid, and outlives this.
  explicit Resizer(const Problem& problem, std::span<const int> broadcast_reads = {});

  const std::vector<Symbol>& symbols() const { return symbols_; }
  /// The variables for gaps in memory (see Gaps), with their present values.
  const std::vector<Assignment>& gaps() const { return gaps_; }
  /// The symbol's dimensions in one of the layouts, as bits.
  uint64_t dims_of(const Symbol& symbol, size_t layout) const;

  /// Sizes that do not follow from `changes` stay, the smallest first. Gives nothing if there is no
  /// such problem.
  std::optional<Owned> resized(std::span<const Assignment> changes) const;

 private:
  const Problem& problem_;
  Equations equations_;
  std::vector<SymbolicLayout> layouts_;
  std::vector<Symbol> symbols_;
  std::vector<Assignment> gaps_;
  std::vector<Variable> kept_;
};

}  // namespace sinter::problem
