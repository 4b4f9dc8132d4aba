#pragma once

#include "../elementwise.hpp"

namespace sinter::detail {

/// Every elementwise function as a method of `Self`, with all of its overloads.
template <class Self>
class ElementwiseMethods : public TensorLike {
 public:
#define SINTER_INNER_OP(...)
#define SINTER_OP(name, ...)                                                        \
  template <class... T>                                                             \
  auto name(T&&... rest) const& {                                                   \
    return sinter::name(static_cast<const Self&>(*this), std::forward<T>(rest)...); \
  }                                                                                 \
  template <class... T>                                                             \
  auto name(T&&... rest)&& {                                                        \
    return sinter::name(static_cast<Self&&>(*this), std::forward<T>(rest)...);      \
  }
#include "../ops.def"
};

}  // namespace sinter::detail
