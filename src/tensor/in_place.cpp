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

const Tensor& update(const char* name, Op op, const Tensor& self, TensorOrScalar&& other) {
  return write_back(name, self, detail::apply(op, self, std::move(other)));
}

detail::Lone fill_value(const char* op, TensorOrScalar&& value, DType room) {
  SINTER_CHECK(detail::is_lone(op, value), ShapeError,
               "{}: the value has sizes {}, but must have no dimensions; use copy_() or where()",
               op, value->sizes());
  return detail::Lone::stored(op, std::move(value), room);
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

const Tensor& Tensor::fill_(TensorOrScalar value) const {
  // As in PyTorch, here alone a value may overflow a half type.
  graph::write("fill_", *this,
               fill_value("fill_", std::move(value), rules::widened_dtype(dtype_)).operand());
  return *this;
}

const Tensor& Tensor::zero_() const {
  graph::write("zero_", *this, 0);
  return *this;
}

const Tensor& Tensor::masked_fill_(TensorArg mask, TensorOrScalar value) const {
  detail::Lone checked = fill_value("masked_fill_", std::move(value), dtype_);
  const TensorOrScalar fill = std::move(checked).operand();
  SINTER_CHECK(mask->dtype() == DType::Bool, TypeError,
               "masked_fill_: the mask is {}, not Bool; compare it first, as in `mask != 0`",
               mask->dtype());
  if (fill.is_number())
    return write_back("masked_fill_", *this,
                      sinter::where(std::move(mask), in_category_of(dtype_, fill.number()), *this));
  return write_back("masked_fill_", *this, sinter::where(std::move(mask), fill->to(dtype_), *this));
}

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
