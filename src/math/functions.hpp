// The functions of kernel/functions.def, for any type that keeps the contract of lanes.hpp.
#pragma once

#include "kernel/program.hpp"
#include "math/bitwise.hpp"
#include "math/exponential.hpp"
#include "math/hyperbolic.hpp"
#include "math/logarithm.hpp"
#include "math/power.hpp"
#include "math/special.hpp"
#include "math/trigonometric.hpp"

namespace sinter::math {

template <kernel::Function F, Lanes V, class... Rest>
SINTER_LANEWISE V apply(const V& a, const Rest&... rest) {
#define SINTER_FUNCTION(name, ...) \
  if constexpr (F == kernel::Function::name) return math::name(a, rest...);
#include "kernel/functions.def"
}

}  // namespace sinter::math
