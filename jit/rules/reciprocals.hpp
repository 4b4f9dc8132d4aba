// Float division by a scalar as a multiplication and two fmas, with the same bits.
//
// With r the rounded reciprocal and q the rounded a * r, correcting q once by its residual gives
// the rounded quotient (Brisebarre, Muller and Raina), unless something overflows or underflows.
// That is ruled out by keeping both exponents moderate. A zero keeps its sign if the divisor is
// positive.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "jit/llvm/emitter.hpp"

namespace sinter::jit {

/// The divisions of one VectorLoop's main part that are done this way.
class Reciprocals {
 public:
  Reciprocals() = default;
  /// Takes all that `loop` holds directly and whose divisor is known before it.
  Reciprocals(const Program& program, Id loop);

  /// A scalar Bool: whether the loop's scalars are as `divide` assumes.
  Value hold(Emitter& emitter, const std::vector<Value>& values) const;

  bool covers(Id division) const { return needs_check_.contains(division); }
  Value divide(Id division, const Value& a, const Value& divisor) const;

 private:
  /// A finite value that is zero or between 2^low and 2^high in size, if these scalars are
  /// moderate.
  struct Range {
    int low, high;
    std::set<Id> scalars;
  };

  std::optional<Range> range_of(Id id) const;
  std::optional<Range> derive_range(const Program& program, Id id) const;

  std::map<Id, bool> needs_check_;
  std::map<Id, Range> ranges_;
  std::set<Id> divisors_, scalars_;
  Id loop_ = kNone;
};

}  // namespace sinter::jit
