// BFloat16 in fewer instructions.
//
// Rounding adds to a float's bits, and so needs a test for NaNs, unless their low 16 bits are known
// to be zero. They are in a BFloat16 and in a NaN that the CPU makes, and arithmetic hands a NaN on
// as it is.
#pragma once

#include <map>
#include <set>

#include "jit/llvm/emitter.hpp"

namespace sinter::jit {

class BFloats {
 public:
  BFloats(const Program& program, Id loop);

  /// The scalars that `round` assumes not to be NaN.
  const std::set<Id>& numbers() const { return numbers_; }
  bool needs_no_test(Id rounding) const { return roundings_.contains(rounding); }
  static Value round(const Value& x);

  /// For the widening of a U16 into the upper half of a U32, and for the way back, one shuffle.
  /// Other instructions give nothing.
  Value move(const Instruction& in, const std::vector<Value>& values) const;

 private:
  void follow_nans(Id id, Id loop);

  const Program& program_;
  /// The values with only such NaNs, and the scalars that must not be NaN for that.
  std::map<Id, std::set<Id>> short_nans_;
  std::set<Id> roundings_, numbers_;
};

}  // namespace sinter::jit
