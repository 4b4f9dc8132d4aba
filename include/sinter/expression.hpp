#pragma once

#include "detail/methods.hpp"

namespace sinter {

/// What an elementwise op returns: up to `N` steps on the stack, with nothing computed yet.
///
/// It owns its operands and keeps the values that they had, so it is safe in an `auto` variable.
/// It converts to a `Tensor`, each time to a separate one.
template <int N>
class Expression : public detail::ElementwiseMethods<Expression<N>> {
 public:
  Expression(detail::Op op, TensorOrScalar* operands, int count) {
    this->steps_ = room_;
    detail::build(*this, N, op, operands, count);
  }
  Expression(detail::Fitted, detail::Op op, TensorOrScalar* operands, int count) {
    this->steps_ = room_;
    detail::build_fitted(*this, N, op, operands, count);
  }
  template <class A, class B>
  Expression(detail::Pair, detail::Op op, A a, B b) {
    this->steps_ = room_;
    detail::build_pair(*this, op, a, b);
  }
  Expression(TensorArg&& source, DType dtype) {
    this->steps_ = room_;
    detail::build_conversion(*this, N, std::move(source), dtype);
  }
  Expression(const Expression& other) noexcept : detail::ElementwiseMethods<Expression>() {
    this->steps_ = room_;
    detail::adopt(*this, other);
  }
  Expression(Expression&& other) noexcept {
    this->steps_ = room_;
    detail::adopt(*this, std::move(other));
  }
  ~Expression() {
    if (this->layout_) detail::release(*this);
  }

  template <class T>
  void operator=(T&&) = delete;  // An expression is immutable: declare the variable as Tensor.

  Expression<detail::capped_steps(N + 1)> to(DType dtype) const& { return {*this, dtype}; }
  Expression<detail::capped_steps(N + 1)> to(DType dtype) && { return {std::move(*this), dtype}; }
  auto to(DType dtype, MemoryFormat format) const { return this->TensorLike::to(dtype, format); }
  auto to(MemoryFormat format) const { return this->TensorLike::to(format); }

 private:
  detail::Step room_[unsigned{N}];
};

}  // namespace sinter
