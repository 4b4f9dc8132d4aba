// For plain loops that move elements without looking at them: one loop a size, not one a dtype.
#pragma once

#include <cstdint>
#include <sinter/dtype.hpp>

namespace sinter::detail {

/// Calls `visit` with a zero of the unsigned type that is as large as `dtype`, which is real.
template <class Visit>
auto with_bits(DType dtype, Visit visit) {
  switch (element_size(dtype)) {
    case 1: return visit(uint8_t{});
    case 2: return visit(uint16_t{});
    case 4: return visit(uint32_t{});
    default: return visit(uint64_t{});
  }
}

/// An element of any dtype of that size. It asks no more alignment than a complex number has.
template <int size>
struct [[gnu::may_alias]] Bytes {
  unsigned char bytes[size];
};

/// Calls `visit` with the Bytes of `dtype`.
template <class Visit>
auto with_bytes(DType dtype, Visit visit) {
  if (element_size(dtype) == 16) return visit(Bytes<16>{});
  return with_bits(dtype, [&](auto bits) { return visit(Bytes<sizeof bits>{}); });
}

}  // namespace sinter::detail
