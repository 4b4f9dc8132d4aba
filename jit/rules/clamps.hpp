// Rounding, clamping and converting to a short integer in three instructions.
//
// Clamps by scalars, rounding and the conversion's own saturation commute. So a chain of them is
// one clamp, between what the chain makes of the two infinities, and one conversion.
#pragma once

#include <map>

#include "jit/llvm/emitter.hpp"

namespace sinter::jit {

class Clamps {
 public:
  /// Takes the conversions that `loop` holds directly, and writes their bounds before it.
  Clamps(Emitter& emitter, const Program& program, Id loop, const std::vector<Value>& values);

  bool covers(Id conversion) const { return chains_.contains(conversion); }
  Value convert(Id conversion, Type type, const std::vector<Value>& values) const;

 private:
  struct Chain {
    Id source;
    bool rounds;
    Value lowest, highest;
  };

  std::map<Id, Chain> chains_;
};

}  // namespace sinter::jit
