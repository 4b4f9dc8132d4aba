// Elements of every dtype are compared as unsigned keys, so there is one sort and one search.
#pragma once

#include <cstdint>
#include <sinter/dtype.hpp>

#include "rules/promotion.hpp"

namespace sinter::sorting {

/// From an element's bits to a key in the same order. The zeros are equal, and so are the NaNs,
/// which come after infinity. No method has a branch, so loops over them run in vectors.
template <class Bits>
class Keys {
 public:
  explicit Keys(DType dtype, bool descending = false)
      : sign_(is_floating_point(dtype) ? kTop : 0),
        largest_(static_cast<Bits>(infinity_of(dtype))),
        bias_(rules::is_unsigned(dtype) ? 0 : kTop),
        reversal_(descending ? kAll : 0) {}

  Bits operator()(Bits bits) const {
    const Bits key = negated_if(bits & sign_, bits & ~sign_) + bias_;
    return (is_nan(bits) ? kAll : key) ^ reversal_;
  }

  bool is_nan(Bits bits) const { return static_cast<Bits>(bits & ~sign_) > largest_; }

  /// Whether it is a -0 or a NaN, which `element` would not give back.
  bool is_lost(Bits bits) const { return is_nan(bits) | ((bits == sign_) & (sign_ != 0)); }

  /// The element that has this key.
  Bits element(Bits key) const {
    const Bits value = (key ^ reversal_) - bias_;
    return negated_if(value & sign_, value) | (value & sign_);
  }

 private:
  static constexpr Bits kAll = static_cast<Bits>(~Bits{0}), kTop = kAll ^ (kAll >> 1);

  static Bits negated_if(Bits sign, Bits value) {
    const Bits mask = -(sign >> (8 * sizeof sign - 1));
    return (value ^ mask) - mask;
  }

  static uint64_t infinity_of(DType dtype) {
    switch (dtype) {
      case DType::Float16: return 0x7c00;
      case DType::BFloat16: return 0x7f80;
      case DType::Float32: return 0x7f800000;
      case DType::Float64: return 0x7ff0000000000000;
      default: return UINT64_MAX;
    }
  }

  Bits sign_, largest_, bias_, reversal_;
};

/// Calls `visit` with the Keys of a real `dtype`.
template <class Visit>
void with_keys(DType dtype, bool descending, Visit visit) {
  switch (element_size(dtype)) {
    case 1: return visit(Keys<uint8_t>(dtype, descending));
    case 2: return visit(Keys<uint16_t>(dtype, descending));
    case 4: return visit(Keys<uint32_t>(dtype, descending));
    default: return visit(Keys<uint64_t>(dtype, descending));
  }
}

}  // namespace sinter::sorting
