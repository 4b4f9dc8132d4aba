// Element types.
#pragma once

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <type_traits>

#include "export.hpp"

namespace sinter {

enum class DType : uint8_t {
  Bool,
  UInt8,
  Int8,
  Int16,
  Int32,
  Int64,
  Float16,
  BFloat16,
  Float32,
  Float64,
  Complex64,
  Complex128,
  UInt16,
  UInt32,
  UInt64
};

constexpr bool is_floating_point(DType t) { return t >= DType::Float16 && t <= DType::Float64; }
constexpr bool is_complex(DType t) { return t == DType::Complex64 || t == DType::Complex128; }

/// The bytes of one element.
constexpr int64_t element_size(DType t) {
  constexpr int8_t kSizes[] = {1, 1, 1, 2, 4, 8, 2, 2, 4, 8, 8, 16, 2, 4, 8};
  return kSizes[static_cast<int>(t)];
}

/// The enumerator's name, such as "Float32".
SINTER_API const char* dtype_name(DType t);
SINTER_API std::ostream& operator<<(std::ostream& out, DType t);

/// The smallest dtype that holds both, by PyTorch's table.
SINTER_API DType promote_types(DType a, DType b);
/// Whether an in-place op may store a result of dtype `from` in a tensor of dtype `to`.
SINTER_API bool can_cast(DType from, DType to);

/// The kinds of dtype that the array API standard tells apart. Integral is either kind of integer,
/// and Numeric is all but Bool.
enum class DTypeKind {
  Bool,
  SignedInteger,
  UnsignedInteger,
  Integral,
  RealFloating,
  ComplexFloating,
  Numeric
};
SINTER_API bool isdtype(DType t, DTypeKind kind);

/// The limits of a floating dtype, or of a complex one's parts.
struct FloatInfo {
  int64_t bits;
  double eps;  ///< from 1 to the next larger value
  double max, min;
  double smallest_normal, tiny;  ///< two names of one value
  double resolution;             ///< the power of ten below which digits may be lost
  DType dtype;
};
SINTER_API FloatInfo finfo(DType t = DType::Float32);

/// The limits of an integer dtype.
struct IntegerInfo {
  int64_t bits;
  int64_t max, min;       ///< `max` stops at Int64's, so that it can be compared and negated
  uint64_t unsigned_max;  ///< the same, but whole for UInt64 too
  DType dtype;
};
SINTER_API IntegerInfo iinfo(DType t);

namespace detail {

// std::complex, recognized by its members: <complex> alone would double the time to compile us.
template <class T>
concept ComplexNumber = std::floating_point<typename T::value_type> &&
                        sizeof(T) == 2 * sizeof(typename T::value_type) && requires(const T& z) {
                          { z.real() } -> std::same_as<typename T::value_type>;
                          { z.imag() } -> std::same_as<typename T::value_type>;
                        };

template <class T>
concept Element =
    (std::is_arithmetic_v<T> && sizeof(T) <= 8) || (ComplexNumber<T> && sizeof(T) <= 16);

template <Element T>
constexpr DType dtype_for() {
  using enum DType;
  if constexpr (std::same_as<T, bool>)
    return Bool;
  else if constexpr (ComplexNumber<T>)
    return sizeof(T) == 8 ? Complex64 : Complex128;
  else if constexpr (std::floating_point<T>)
    return sizeof(T) == 4 ? Float32 : Float64;
  else if constexpr (std::is_signed_v<T>)
    return sizeof(T) == 1 ? Int8 : sizeof(T) == 2 ? Int16 : sizeof(T) == 4 ? Int32 : Int64;
  else
    return sizeof(T) == 1 ? UInt8 : sizeof(T) == 2 ? UInt16 : sizeof(T) == 4 ? UInt32 : UInt64;
}

}  // namespace detail

/// The dtype whose elements are the C++ type `T`.
template <class T>
inline constexpr DType dtype_of = detail::dtype_for<std::remove_cv_t<T>>();

}  // namespace sinter
