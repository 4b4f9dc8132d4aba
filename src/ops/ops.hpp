// What the op table (ops.def) says about an op before anything is computed.
#pragma once

#include <array>
#include <cstdint>
#include <sinter/detail/step.hpp>
#include <sinter/scalar.hpp>
#include <span>

#include "ops/rule.hpp"
#include "rules/layout.hpp"

namespace sinter::ops {

using detail::Op;
using detail::StepCode;

struct Argument {
  DType dtype;           ///< of a tensor
  const Layout* layout;  ///< null for a number
  const Scalar* number;
};

/// The name that users know it by.
const char* name_of(Op op);

/// Roughly the vector instructions that it takes for one real element.
int cost_of(Op op);

/// Whether, on tensors that are all Float32 or all Float64 and on any finite or infinite real
/// numbers, `resolve` would keep the op, take and give that dtype, and find no fault.
inline bool keeps_floats(Op op) {
  static constexpr auto kKeeps = [] {
    using enum Rule;
    std::array<bool, std::size(kRows)> keeps{};
    for (size_t i = 0; i < keeps.size(); ++i)
      for (const Rule rule : {Common, ToFloat, Subtract, Multiply, Divide, Quotient, Remainder,
                              Square, Magnitude, Angle, Blend, Bound})
        keeps[i] |= kRows[i].rule == rule && holds(kRows[i].domain, rules::Category::Floating);
    return keeps;
  }();
  return kKeeps[static_cast<size_t>(op)];
}

/// The step for `op` on these arguments; throws if PyTorch would. It may be a cheaper op that takes
/// only the leading arguments, as `pow(x, 2)` is `square(x)`. Unused `takes` are zero.
StepCode resolve(Op op, std::span<const Argument> arguments);

/// The sizes and strides of the result; throws if the sizes do not broadcast. It depends on the
/// numbers only through `resolved`.
LayoutRef result_layout(Op op, std::span<const Argument> arguments, const StepCode& resolved);

/// The layout of `x.to(dtype)`, `x.clone()` and `empty_like(x)`.
LayoutRef preserved_layout(const Layout& layout);

/// Converts `number` to `dtype` and gives the bits of its parts, in the type that `dtype` computes
/// in.
void number_bits(const Scalar& number, DType dtype, uint64_t (&bits)[2]);

/// Which end of a dtype's range a number lies beyond.
enum class Overflow : uint8_t { None, Below, Above };
/// A number overflows a floating dtype only if it is finite and would round to an infinity.
Overflow overflow_of(const Scalar& number, DType dtype);

/// The element of `dtype` that is stored at `element`.
Scalar number_at(const void* element, DType dtype);

}  // namespace sinter::ops
