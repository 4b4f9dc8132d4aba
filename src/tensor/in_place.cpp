// The in-place ops: the ordinary op, written back.
#include "graph/graph.hpp"
#include "rules/promotion.hpp"
#include "support/check.hpp"
#include "tensor/lone.hpp"

namespace sinter {
namespace {

using detail::Op;

const Tensor& write_back(const char* op, const Tensor& self, TensorLike&& result) {
  SINTER_CHECK(can_cast(result.dtype(), self.dtype()), TypeError,
               "{}: the result is {}, which cannot be written to a tensor of {}; use the op that "
               "returns a new tensor, or convert with to() first",
               op, result.dtype(), self.dtype());
  graph::write(op, self, std::move(result));
  return self;
}

const Tensor& update(const char* name, Op op, const Tensor& self, const TensorOrScalar& other) {
  return write_back(name, self, detail::apply(op, self, other));
}

detail::Lone fill_value(const char* op, const TensorOrScalar& value, DType room) {
  SINTER_CHECK(detail::is_lone(op, value), ShapeError,
               "{}: the value has sizes {}, but must have no dimensions; use copy_() or where()",
               op, value->sizes());
  return detail::Lone::stored(op, value, room);
}

// The number that `dtype` makes of `value`, in a category that does not promote it.
Scalar in_category_of(DType dtype, const Scalar& value) {
  if (dtype == DType::Bool) return value.real() != 0 || value.imag() != 0;
  if (is_complex(dtype) || value.is_integral()) return value;
  if (is_floating_point(dtype)) return value.real();
  if (value.real() < 0) return static_cast<int64_t>(value.real());
  return static_cast<uint64_t>(value.real());
}

}  // namespace

const Tensor& Tensor::fill_(const TensorOrScalar& value) const {
  // As in PyTorch, here alone a value may overflow a half type.
  graph::write("fill_", *this, fill_value("fill_", value, rules::widened_dtype(dtype_)).operand());
  return *this;
}

const Tensor& Tensor::zero_() const {
  graph::write("zero_", *this, 0);
  return *this;
}

const Tensor& Tensor::masked_fill_(TensorArg mask, const TensorOrScalar& value) const {
  const detail::Lone fill = fill_value("masked_fill_", value, dtype_);
  SINTER_CHECK(mask->dtype() == DType::Bool, TypeError,
               "masked_fill_: the mask is {}, not Bool; compare it first, as in `mask != 0`",
               mask->dtype());
  if (value.is_number())
    return write_back("masked_fill_", *this,
                      sinter::where(mask, in_category_of(dtype_, value.number()), *this));
  return write_back("masked_fill_", *this, sinter::where(mask, fill.operand()->to(dtype_), *this));
}

const Tensor& Tensor::clamp_(const detail::Bound& lo, const detail::Bound& hi) const {
  return write_back("clamp_", *this, sinter::clamp(*this, lo, hi));
}

const Tensor& Tensor::add_(const TensorOrScalar& other) const {
  return update("add_", Op::add, *this, other);
}

const Tensor& Tensor::add_(const TensorOrScalar& other, Scalar alpha) const {
  return write_back("add_", *this, sinter::add(*this, other, alpha));
}

const Tensor& Tensor::sub_(const TensorOrScalar& other) const {
  return update("sub_", Op::sub, *this, other);
}

const Tensor& Tensor::sub_(const TensorOrScalar& other, Scalar alpha) const {
  return write_back("sub_", *this, sinter::sub(*this, other, alpha));
}

const Tensor& Tensor::mul_(const TensorOrScalar& other) const {
  return update("mul_", Op::mul, *this, other);
}

const Tensor& Tensor::div_(const TensorOrScalar& other) const {
  return update("div_", Op::div, *this, other);
}

const Tensor& Tensor::div_(const TensorOrScalar& other, Rounding rounding) const {
  return write_back("div_", *this, sinter::div(*this, other, rounding));
}

#define SINTER_COMPOUND(symbol, op)                                           \
  const Tensor& Tensor::operator symbol(const TensorOrScalar & other) const { \
    return update("operator" #symbol, Op::op, *this, other);                  \
  }
SINTER_COMPOUND(%=, remainder)
SINTER_COMPOUND(&=, bitwise_and)
SINTER_COMPOUND(|=, bitwise_or)
SINTER_COMPOUND(^=, bitwise_xor)
SINTER_COMPOUND(<<=, bitwise_left_shift)
SINTER_COMPOUND(>>=, bitwise_right_shift)
#undef SINTER_COMPOUND

}  // namespace sinter
