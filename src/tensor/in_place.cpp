// The in-place ops: the ordinary op, written back.
#include "graph/graph.hpp"
#include "support/check.hpp"

namespace sinter {
namespace {

using detail::Op;

const Tensor& write_back(const char* op, const Tensor& self, TensorLike&& result) {
  SINTER_CHECK(detail::Metadata::dtype(result) == detail::Metadata::dtype(self) ||
                   can_cast(result.dtype(), self.dtype()),
               TypeError,
               "{}: the result is {}, which cannot be written to a tensor of {}; use the op that "
               "returns a new tensor, or convert with to() first",
               op, result.dtype(), self.dtype());
  graph::write(op, self, std::move(result));
  return self;
}

// Named tensors have a quicker way into an expression than any operand has.
Expression<3> of_tensors(Op op, const Tensor& self, const Tensor other) {
  return detail::apply(op, self, other);
}

const Tensor& update(const char* name, Op op, const Tensor& self, TensorOrScalar&& other) {
  if (!other.is_number() && !detail::Metadata::is_expression(*other) && &*other != &self) {
    Expression<3> result = of_tensors(op, self, Tensor(std::move(other)));
    return write_back(name, self, std::move(result));
  }
  return write_back(name, self, detail::apply(op, self, std::move(other)));
}

}  // namespace

const Tensor& Tensor::clamp_(detail::Bound lo, detail::Bound hi) const {
  return write_back("clamp_", *this, sinter::clamp(*this, std::move(lo), std::move(hi)));
}

const Tensor& Tensor::add_(TensorOrScalar other) const {
  return update("add_", Op::add, *this, std::move(other));
}

const Tensor& Tensor::add_(TensorOrScalar other, Scalar alpha) const {
  return write_back("add_", *this, sinter::add(*this, std::move(other), alpha));
}

const Tensor& Tensor::sub_(TensorOrScalar other) const {
  return update("sub_", Op::sub, *this, std::move(other));
}

const Tensor& Tensor::sub_(TensorOrScalar other, Scalar alpha) const {
  return write_back("sub_", *this, sinter::sub(*this, std::move(other), alpha));
}

const Tensor& Tensor::mul_(TensorOrScalar other) const {
  return update("mul_", Op::mul, *this, std::move(other));
}

const Tensor& Tensor::div_(TensorOrScalar other) const {
  return update("div_", Op::div, *this, std::move(other));
}

const Tensor& Tensor::div_(TensorOrScalar other, Rounding rounding) const {
  return write_back("div_", *this, sinter::div(*this, std::move(other), rounding));
}

#define SINTER_COMPOUND(symbol, op)                                     \
  const Tensor& Tensor::operator symbol(TensorOrScalar other) const {   \
    return update("operator" #symbol, Op::op, *this, std::move(other)); \
  }
SINTER_COMPOUND(%=, remainder)
SINTER_COMPOUND(&=, bitwise_and)
SINTER_COMPOUND(|=, bitwise_or)
SINTER_COMPOUND(^=, bitwise_xor)
SINTER_COMPOUND(<<=, bitwise_left_shift)
SINTER_COMPOUND(>>=, bitwise_right_shift)
#undef SINTER_COMPOUND

}  // namespace sinter
