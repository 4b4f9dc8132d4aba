// The operation behind each kernel::Combine.
#pragma once

#include "interpreter/loops/operations.hpp"

namespace sinter::interpreter::SINTER_LEVEL {

/// Calls `pick` with the operation for any Combine but Replace, and a value of the type for it.
template <class Pick>
Handler with_combine(Combine combine, Type type, Pick pick) {
  return with_type(type, [=]<class T>(T) {
    constexpr bool kFloat = std::is_floating_point_v<T>;
    switch (combine) {
      case Combine::Sum: return pick(op::Add{}, Signless<T>{});
      case Combine::Product: return pick(op::Mul{}, Signless<T>{});
      case Combine::Min: return pick(std::conditional_t<kFloat, op::Least, op::Min>{}, T{});
      default: return pick(std::conditional_t<kFloat, op::Greatest, op::Max>{}, T{});
    }
  });
}

}  // namespace sinter::interpreter::SINTER_LEVEL
