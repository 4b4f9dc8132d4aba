// What users can ask about a dtype.
#include <algorithm>
#include <cfloat>

#include "rules/promotion.hpp"
#include "support/check.hpp"

namespace sinter {

bool isdtype(DType t, DTypeKind kind) {
  const bool is_integer = rules::category_of(t) == rules::Category::Integer;
  switch (kind) {
    case DTypeKind::Bool: return t == DType::Bool;
    case DTypeKind::SignedInteger: return is_integer && !rules::is_unsigned(t);
    case DTypeKind::UnsignedInteger: return rules::is_unsigned(t);
    case DTypeKind::Integral: return is_integer;
    case DTypeKind::RealFloating: return is_floating_point(t);
    case DTypeKind::ComplexFloating: return is_complex(t);
    case DTypeKind::Numeric: break;
  }
  return t != DType::Bool;
}

FloatInfo finfo(DType t) {
  SINTER_CHECK(!rules::is_integral(t), TypeError,
               "finfo: {} is not a floating or complex dtype; for integers, use iinfo()", t);
  const DType real = rules::real_dtype(t);
  const auto info = [&](double eps, double tiny, double resolution) -> FloatInfo {
    const double max = rules::largest_finite(real);
    return {8 * element_size(real), eps, max, -max, tiny, tiny, resolution, real};
  };
  switch (real) {
    case DType::Float16: return info(0x1p-10, 0x1p-14, 1e-3);
    case DType::BFloat16: return info(0x1p-7, FLT_MIN, 1e-2);
    case DType::Float32: return info(FLT_EPSILON, FLT_MIN, 1e-6);
    default: return info(DBL_EPSILON, DBL_MIN, 1e-15);
  }
}

IntegerInfo iinfo(DType t) {
  SINTER_CHECK(isdtype(t, DTypeKind::Integral), TypeError,
               "iinfo: {} is not an integer dtype; for floats, use finfo()", t);
  const auto [lowest, highest] = rules::range_of(t);
  const auto max = static_cast<uint64_t>(highest.integer());
  return {8 * element_size(t), static_cast<int64_t>(std::min<uint64_t>(max, INT64_MAX)),
          lowest.integer(), max, t};
}

}  // namespace sinter
