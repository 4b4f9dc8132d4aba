#include "tensor/lone.hpp"

#include "graph/graph.hpp"
#include "graph/recurrence.hpp"
#include "rules/promotion.hpp"

namespace sinter::detail {

bool is_lone(const char* op, const TensorOrScalar& x) {
  return x.is_number() || graph::layout_of(op, *x).rank() == 0;
}

Lone::Lone(TensorOrScalar&& x, DType dtype) : given_(std::move(x)), dtype_(dtype) {
  if (given_.is_number()) {
    value_ = given_.number();
  } else if (!rules::always_fits(given_->dtype(), dtype)) {
    read_ = Tensor(*given_);
    graph::need_values_of(read_);
    value_ = ops::number_at(read_.data<void>(), read_.dtype());
  }
}

Lone Lone::stored(const char* op, TensorOrScalar&& x, DType dtype) {
  Lone lone(std::move(x), dtype);
  lone.check_fits(op);
  return lone;
}

ops::Overflow Lone::overflow() const {
  return value_ ? ops::overflow_of(*value_, dtype_) : ops::Overflow::None;
}

Scalar Lone::nearest() const {
  const auto [lowest, highest] = rules::range_of(dtype_);
  return overflow() == ops::Overflow::Above ? highest : lowest;
}

void Lone::check_fits(const char* op) const {
  if (value_) rules::check_fits(op, *value_, dtype_);
}

}  // namespace sinter::detail
