#include "rules/promotion.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "support/check.hpp"

namespace sinter {
namespace rules {
namespace {

bool fits_integer(const Scalar& number, DType dtype) {
  const auto [lowest, highest] = range_of(dtype);
  if (!number.is_integral()) {
    const double x = std::trunc(number.real());
    return x >= lowest.real() && x < highest.real() + 1;
  }
  if (number.real() < 0) return number.integer() >= lowest.integer();
  return static_cast<uint64_t>(number.integer()) <= static_cast<uint64_t>(highest.integer());
}

}  // namespace

DType default_dtype(const Scalar& number) {
  using enum DType;
  constexpr DType kByKind[] = {Bool, Int64, UInt64, Float32, Complex64};
  return kByKind[static_cast<int>(number.kind())];
}

// Within a category, and but for the cases named here, DType lists the narrower type first.
DType promote(const char* op, DType a, DType b) {
  using enum DType;
  if (a == b) return a;
  const auto [low, high] = std::minmax(a, b);
  if (high >= UInt16) {
    SINTER_CHECK(is_floating_point(low), TypeError,
                 "{}: {} and {} have no common dtype; convert one of them with to()", op, a, b);
    return low;
  }
  if (low == UInt8 && high == Int8) return Int16;
  if (low == Float16 && high == BFloat16) return Float32;
  if (low == Float64 && high == Complex64) return Complex128;
  return high;
}

Promotion::Tier Promotion::combine(Tier higher, Tier lower) const {
  if (!higher || !lower) return higher ? higher : lower;
  if (category_of(*lower) <= category_of(*higher)) return higher;
  return is_floating_point(*higher) ? complex_dtype(*higher) : lower;
}

DType Promotion::result() const {
  const Tier result = combine(dimensioned_, combine(zero_dim_, numbers_));
  SINTER_ASSERT(result);
  return *result;
}

double largest_finite(DType dtype) {
  switch (real_dtype(dtype)) {
    case DType::Float16: return 65504;
    case DType::BFloat16: return 0x1.fep127;
    case DType::Float32: return FLT_MAX;
    default: return DBL_MAX;
  }
}

Range range_of(DType dtype) {
  if (!is_integral(dtype)) return {-largest_finite(dtype), largest_finite(dtype)};
  if (dtype == DType::Bool) return {false, true};
  const uint64_t ones = UINT64_MAX >> (64 - 8 * element_size(dtype));
  if (is_unsigned(dtype)) return {0, ones};
  return {~static_cast<int64_t>(ones / 2), ones / 2};
}

bool fits(const Scalar& number, DType dtype) {
  if (dtype == DType::Bool) return true;
  if (!is_complex(dtype) && number.imag() != 0) return false;
  if (is_integral(dtype)) return fits_integer(number, dtype);
  const auto too_large = [&](double x) {
    return std::isfinite(x) && std::abs(x) > largest_finite(dtype);
  };
  return !too_large(number.real()) && !too_large(number.imag());
}

bool always_fits(DType from, DType to) {
  if (from == to || to == DType::Bool) return true;
  const auto [lowest, highest] = range_of(from);
  return can_cast(from, to) && fits(lowest, to) && fits(highest, to);
}

void check_fits(const char* op, const Scalar& number, DType dtype) {
  SINTER_CHECK(fits(number, dtype), ValueError,
               "{}: {} does not fit in {}; use a value in range, or a wider dtype", op, number,
               dtype);
}

void check_magnitude(const char* op, const Scalar& number, DType dtype) {
  const bool negated = is_unsigned(dtype) && number.is_integral() && number.real() < 0;
  if (!negated || !fits(-static_cast<uint64_t>(number.integer()), dtype))
    check_fits(op, number, dtype);
}

}  // namespace rules

DType promote_types(DType a, DType b) { return rules::promote("promote_types", a, b); }

bool can_cast(DType from, DType to) { return rules::category_of(from) <= rules::category_of(to); }

}  // namespace sinter
