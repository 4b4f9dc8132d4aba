// The columns of the op table.
#pragma once

#include <cstdint>
#include <sinter/detail/step.hpp>

#include "rules/promotion.hpp"

namespace sinter::ops {

/// How an op's dtypes follow from its operands'. docs/ops.md describes each.
enum class Rule : uint8_t {
  Common,
  ToFloat,
  Test,
  Subtract,
  Multiply,
  Divide,
  Scale,
  Quotient,
  Remainder,
  Power,
  Square,
  Magnitude,
  Angle,
  Blend,
  Tuned,
  Select,
  Bound,
  FromParts,
  Draw32,
  Draw64,
  DrawInt,
};

/// The dtypes that an op can compute in: a bit for each rules::Category.
enum class Domain : uint8_t {
  Integers = 0b0010,
  Bits = 0b0011,
  Floats = 0b0100,
  Ordered = 0b0110,
  Real = 0b0111,
  Inexact = 0b1100,
  Numbers = 0b1110,
  Any = 0b1111,
};

constexpr bool holds(Domain domain, rules::Category category) {
  return (static_cast<int>(domain) >> static_cast<int>(category) & 1) != 0;
}

struct Row {
  const char* name;
  uint8_t arity = 0;
  Rule rule = Rule::Common;
  Domain domain = Domain::Any;
  uint8_t cost = 0;
};

inline constexpr Row kRows[] = {
    {"leaf"},
    {"number"},
#define SINTER_OP(name, arity, rule, dtypes, cost, ...) \
  {#name, arity, Rule::rule, Domain::dtypes, cost},
#include <sinter/ops.def>
};

constexpr const Row& row_of(detail::Op op) { return kRows[static_cast<int>(op)]; }

/// Such as "integer and floating dtypes".
const char* describe(Domain domain);

}  // namespace sinter::ops
