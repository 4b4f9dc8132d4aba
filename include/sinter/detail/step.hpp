// An expression is a row of steps in postfix order: `a * b + 2` is a, b, mul, 2, add.
#pragma once

#include <cstdint>

#include "../dtype.hpp"

namespace sinter::detail {

struct Body;

enum class Op : uint16_t {
  leaf,
  number,
#define SINTER_OP(name, ...) name,
#include "../ops.def"
};

inline constexpr int kMaxArity = 4;
/// An expression that would have more steps turns its operands into graph nodes.
inline constexpr int kMaxSteps = 64;

/// A counted claim on the values that a tensor held when the claim was made.
struct Token {
  Body* body;
  uint64_t version;
};

/// What a step does, without the data that it does it to. Kernels are found by these.
struct alignas(8) StepCode {
  Op op;
  uint8_t arity : 7;
  bool can_fault : 1;
  DType dtype;
  DType takes[kMaxArity];  ///< each operand is converted to this first
};

struct Step {
  StepCode code;
  union {
    Token token;       ///< of a leaf
    uint64_t bits[2];  ///< of a number: its real and imaginary part, as a kernel takes them
  };
};

}  // namespace sinter::detail
