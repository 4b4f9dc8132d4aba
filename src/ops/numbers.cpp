// The user's numbers, converted as a kernel would convert them.
#include <bit>
#include <cmath>
#include <complex>
#include <cstring>

#include "ops/ops.hpp"
#include "rules/promotion.hpp"

namespace sinter::ops {
namespace {

// To the nearest float whose lowest `dropped` bits are zero, ties to even.
float drop_bits(float x, int dropped) {
  const auto bits = std::bit_cast<uint32_t>(x);
  const uint32_t unit = uint32_t{1} << dropped;
  return std::bit_cast<float>((bits + unit / 2 - 1 + (bits >> dropped & 1)) & -unit);
}

float round_to(DType dtype, float x) {
  if (!rules::is_half(dtype)) return x;
  if (std::isnan(x)) return NAN;
  if (dtype == DType::BFloat16) return drop_bits(x, 16);
  if (std::abs(x) >= 65520) return std::copysign(INFINITY, x);
  // Floats near 0.5 are 2^-24 apart, as the subnormals of Float16 are.
  if (std::abs(x) < 0x1p-14F) return std::copysign((std::abs(x) + 0.5F) - 0.5F, x);
  return drop_bits(x, 13);
}

// An integer must not round twice, as it would on its way through double.
float to_float(const Scalar& number) {
  if (number.kind() == Scalar::Kind::Unsigned)
    return static_cast<float>(static_cast<uint64_t>(number.integer()));
  return number.is_integral() ? static_cast<float>(number.integer())
                              : static_cast<float>(number.real());
}

// Integers wrap and floats saturate.
uint64_t to_integer(const Scalar& number, DType dtype) {
  const uint64_t mask = UINT64_MAX >> (64 - 8 * element_size(dtype));
  if (number.is_integral()) return static_cast<uint64_t>(number.integer()) & mask;
  const double x = number.real();
  if (std::isnan(x)) return 0;
  const uint64_t largest = rules::is_unsigned(dtype) ? mask : mask / 2;
  if (x >= static_cast<double>(largest)) return largest;
  if (x >= 0) return static_cast<uint64_t>(x);
  if (rules::is_unsigned(dtype)) return 0;
  if (-x > static_cast<double>(largest)) return largest + 1;
  return static_cast<uint64_t>(static_cast<int64_t>(x)) & mask;
}

template <class T>
T load(const void* element) {
  T value;
  std::memcpy(&value, element, sizeof value);
  return value;
}

// Its bits, moved into a float's places, are the value divided by 2^112.
float from_half(uint32_t bits) {
  const uint32_t sign = (bits & 0x8000) << 16, rest = (bits & 0x7fff) << 13;
  if (rest >= 0x7c00 << 13) return std::bit_cast<float>(sign | rest | 0x7f800000);
  if (rest < 0x400 << 13) return static_cast<float>(bits & 0x3ff) * (sign ? -0x1p-24F : 0x1p-24F);
  return std::bit_cast<float>(sign | rest) * 0x1p112F;
}

}  // namespace

Scalar number_at(const void* element, DType dtype) {
  switch (dtype) {
    case DType::Bool: return load<uint8_t>(element) != 0;
    case DType::UInt8: return load<uint8_t>(element);
    case DType::UInt16: return load<uint16_t>(element);
    case DType::UInt32: return load<uint32_t>(element);
    case DType::UInt64: return load<uint64_t>(element);
    case DType::Int8: return load<int8_t>(element);
    case DType::Int16: return load<int16_t>(element);
    case DType::Int32: return load<int32_t>(element);
    case DType::Int64: return load<int64_t>(element);
    case DType::Float16: return from_half(load<uint16_t>(element));
    case DType::BFloat16: return std::bit_cast<float>(uint32_t{load<uint16_t>(element)} << 16);
    case DType::Float32: return load<float>(element);
    case DType::Float64: return load<double>(element);
    case DType::Complex64: return load<std::complex<float>>(element);
    case DType::Complex128: break;
  }
  return load<std::complex<double>>(element);
}

void number_bits(const Scalar& number, DType dtype, uint64_t (&bits)[2]) {
  bits[1] = 0;
  if (rules::real_dtype(dtype) == DType::Float64) {
    bits[0] = std::bit_cast<uint64_t>(number.real());
    if (is_complex(dtype)) bits[1] = std::bit_cast<uint64_t>(number.imag());
  } else if (!rules::is_integral(dtype)) {
    bits[0] = std::bit_cast<uint32_t>(round_to(dtype, to_float(number)));
    if (is_complex(dtype)) bits[1] = std::bit_cast<uint32_t>(static_cast<float>(number.imag()));
  } else if (dtype == DType::Bool) {
    bits[0] = number.real() != 0 || number.imag() != 0;
  } else {
    bits[0] = to_integer(number, dtype);
  }
}

Overflow overflow_of(const Scalar& number, DType dtype) {
  if (rules::fits(number, dtype)) return Overflow::None;
  const auto stays_finite = [&](double x) {
    return !std::isfinite(x) || std::isfinite(round_to(dtype, static_cast<float>(x)));
  };
  if (!rules::is_integral(dtype) && stays_finite(number.real()) && stays_finite(number.imag()))
    return Overflow::None;
  return number.real() < 0 ? Overflow::Below : Overflow::Above;
}

}  // namespace sinter::ops
