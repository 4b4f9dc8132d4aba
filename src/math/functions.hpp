// The functions of kernel/functions.def, for any type that keeps the contract of lanes.hpp.
#pragma once

#include "kernel/program.hpp"
#include "math/bitwise.hpp"

namespace sinter::math {

/// Whether `apply<F>` exists yet.
template <kernel::Function F>
inline constexpr bool kDefined =
    F == kernel::Function::round_to_bfloat16 || F == kernel::Function::integer_pow ||
    F == kernel::Function::philox;

template <kernel::Function F, Lanes V, class... Rest>
SINTER_LANEWISE V apply(const V& a, const Rest&... rest) {
  static_assert(kDefined<F>);
  if constexpr (F == kernel::Function::round_to_bfloat16) return round_to_bfloat16(a, rest...);
  if constexpr (F == kernel::Function::integer_pow) return integer_pow(a, rest...);
  if constexpr (F == kernel::Function::philox) return philox(a, rest...);
}

}  // namespace sinter::math
