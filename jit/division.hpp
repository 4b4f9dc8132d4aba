// Division without the slow instructions, where that gives the same bits.
#pragma once

#include "emitter.hpp"

namespace sinter::jit {

/// Prim::Div on integers, for which no target has vector instructions.
Value divide_integers(const Value& a, const Value& b);

/// The correctly rounded quotient of float vectors and a scalar, by a multiplication and two fmas.
Value divide_by_reciprocal(const Value& a, const Value& divisor);

}  // namespace sinter::jit
