// Random numbers as pure functions of a U64 counter and key, so that they fuse like any other op.
#pragma once

#include "ops/real.hpp"

namespace sinter::ops {

/// On [0, 1), in multiples of 2^-24 and 2^-53.
Value uniform32(Value counter, Value key);
Value uniform64(Value counter, Value key);

Value normal32(Value counter, Value key);
Value normal64(Value counter, Value key);

/// An I64 with the bits of an integer below the U64 `limit`.
Value random_below(Value counter, Value key, Value limit);

}  // namespace sinter::ops
