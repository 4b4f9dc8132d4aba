// The special functions of the op table. Each is a formula over the functions of src/math, so the
// interpreter needs no loop for it.
#pragma once

#include "ops/real.hpp"

namespace sinter::ops {

Value erfinv(Value a);
Value ndtr(Value a);
Value digamma(Value a);
Value i0(Value a);
Value sinc(Value a);
Value logit(Value a);
inline Value xlogy(Value a, Value b) { return select((a == 0) & ~isnan(b), 0, a * log(b)); }

}  // namespace sinter::ops
