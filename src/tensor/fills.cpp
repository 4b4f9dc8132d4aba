#include "tensor/fills.hpp"

#include <sinter/scatter.hpp>

#include "rules/promotion.hpp"
#include "support/check.hpp"
#include "tensor/compose.hpp"
#include "tensor/lone.hpp"
#include "tensor/mask.hpp"

namespace sinter {
namespace {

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

// An expression, which a write can run without a node.
auto filled(const char* op, TensorArg x, TensorArg mask, TensorOrScalar value) {
  graph::layout_of(op, *x);
  const DType dtype = x->dtype();
  detail::Lone checked = fill_value(op, std::move(value), dtype);
  const TensorOrScalar fill = std::move(checked).operand();
  detail::check_mask_dtype(op, *mask);
  return where(std::move(mask),
               fill.is_number() ? TensorOrScalar(in_category_of(dtype, fill.number()))
                                : TensorOrScalar(fill->to(dtype)),
               std::move(x));
}

}  // namespace

Tensor detail::fill_element(const char* op, TensorOrScalar value, DType dtype) {
  return graph::copy(fill_value(op, std::move(value), dtype).operand(), make_layout(op, IntList()),
                     dtype);
}

void detail::fill_where(const char* op, const Tensor& destination, TensorArg mask,
                        TensorOrScalar value) {
  graph::write(op, destination, filled(op, destination, std::move(mask), std::move(value)));
}

Tensor masked_fill(TensorArg x, TensorArg mask, TensorOrScalar value) {
  const char* op = "masked_fill";
  const LayoutRef layout = make_layout(op, detail::masked_sizes(op, *x, *mask));
  const DType dtype = x->dtype();
  return detail::compose([&] {
    return graph::copy(filled(op, std::move(x), std::move(mask), std::move(value)), layout, dtype);
  });
}

const Tensor& Tensor::masked_fill_(TensorArg mask, TensorOrScalar value) const {
  detail::fill_where("masked_fill_", *this, std::move(mask), std::move(value));
  return *this;
}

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

}  // namespace sinter
