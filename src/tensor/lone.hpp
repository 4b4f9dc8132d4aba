// Numbers and tensors of zero dimensions. They do not widen an op's dtype, so their values may lie
// outside it.
#pragma once

#include <optional>
#include <sinter/tensor.hpp>

#include "ops/ops.hpp"

namespace sinter::detail {

/// Whether `x` is a number or has no dimensions.
bool is_lone(const char* op, const TensorOrScalar& x);

/// A lone operand on its way into `dtype`. A tensor is evaluated and read at once, but only if its
/// own dtype has values that would not fit.
class Lone {
 public:
  Lone(TensorOrScalar&& x, DType dtype);
  /// For an operand that becomes an element as it is: throws, naming `op`, unless it fits.
  static Lone stored(const char* op, TensorOrScalar&& x, DType dtype);

  /// What to pass on in place of `x`, so that a tensor that was read is not computed again.
  TensorOrScalar operand() && {
    return read_.defined() ? TensorOrScalar(read_) : std::move(given_);
  }

  ops::Overflow overflow() const;
  /// The end of the dtype's range that it overflows.
  Scalar nearest() const;
  void check_fits(const char* op) const;

 private:
  TensorOrScalar given_;
  DType dtype_;
  Tensor read_;
  std::optional<Scalar> value_;
};

}  // namespace sinter::detail
