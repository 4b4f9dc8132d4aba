#pragma once

#include "../elementwise.hpp"

namespace sinter::detail {

/// Every elementwise function as a method of `Self`, with all of its overloads.
template <class Self>
class ElementwiseMethods : public TensorLike {
 public:
#define SINTER_METHOD(name)                                                         \
  template <class... T>                                                             \
  auto name(T&&... rest) const& {                                                   \
    return sinter::name(static_cast<const Self&>(*this), std::forward<T>(rest)...); \
  }                                                                                 \
  template <class... T>                                                             \
  auto name(T&&... rest)&& {                                                        \
    return sinter::name(static_cast<Self&&>(*this), std::forward<T>(rest)...);      \
  }
#define SINTER_INNER_OP(...)
#define SINTER_OP(name, ...) SINTER_METHOD(name)
#include "../ops.def"
  SINTER_METHOD(isclose)
  SINTER_METHOD(allclose)
  SINTER_METHOD(equal)
  SINTER_METHOD(positive)
#undef SINTER_METHOD

  /// This where `condition` holds, else `other`.
  template <class C, class T>
  auto where(C&& condition, T&& other) const& {
    return sinter::where(std::forward<C>(condition), static_cast<const Self&>(*this),
                         std::forward<T>(other));
  }
  template <class C, class T>
  auto where(C&& condition, T&& other) && {
    return sinter::where(std::forward<C>(condition), static_cast<Self&&>(*this),
                         std::forward<T>(other));
  }

  // For an argument written as `{}`, which a template cannot pass on.
  auto clamp(Bound lo, Bound hi) const& {
    return sinter::clamp(static_cast<const Self&>(*this), std::move(lo), std::move(hi));
  }
};

}  // namespace sinter::detail
