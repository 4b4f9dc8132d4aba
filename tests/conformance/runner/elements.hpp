// Element values: from JSON, to and from raw memory, and whether two of them match.
// Nothing here goes through the library under test.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstring>
#include <nlohmann/json.hpp>
#include <sinter/sinter.hpp>
#include <string>

namespace conformance {

using Json = nlohmann::json;
using sinter::DType;

// Integers are kept modulo 2^64 in `whole`; everything else is in `z`.
struct Element {
  uint64_t whole = 0;
  std::complex<double> z;
};

struct TypeInfo {
  const char* name;
  DType dtype;
  int bytes;
  char kind;                         // 'u'nsigned, 'i'nteger, 'f'loating or 'c'omplex
  int digits = 0, min_exponent = 0;  // as in std::numeric_limits
};

inline constexpr TypeInfo kTypes[] = {
    {"Bool", DType::Bool, 1, 'u'},
    {"UInt8", DType::UInt8, 1, 'u'},
    {"UInt16", DType::UInt16, 2, 'u'},
    {"UInt32", DType::UInt32, 4, 'u'},
    {"UInt64", DType::UInt64, 8, 'u'},
    {"Int8", DType::Int8, 1, 'i'},
    {"Int16", DType::Int16, 2, 'i'},
    {"Int32", DType::Int32, 4, 'i'},
    {"Int64", DType::Int64, 8, 'i'},
    {"Float16", DType::Float16, 2, 'f', 11, -13},
    {"BFloat16", DType::BFloat16, 2, 'f', 8, -125},
    {"Float32", DType::Float32, 4, 'f', 24, -125},
    {"Float64", DType::Float64, 8, 'f', 53, -1021},
    {"Complex64", DType::Complex64, 8, 'c', 24, -125},
    {"Complex128", DType::Complex128, 16, 'c', 53, -1021},
};

inline const TypeInfo& type_named(const Json& name) {
  for (const TypeInfo& type : kTypes)
    if (name == type.name) return type;
  throw std::invalid_argument("unknown dtype " + name.dump());
}

inline const TypeInfo& type_of(DType dtype) {
  for (const TypeInfo& type : kTypes)
    if (dtype == type.dtype) return type;
  throw std::invalid_argument("unknown DType");
}

inline bool is_integer(const TypeInfo& type) { return type.digits == 0; }

inline double parse_double(const Json& j) {
  return j.is_string() ? std::stod(j.get<std::string>()) : j.get<double>();
}

inline Element parse_element(const Json& j, const TypeInfo& type) {
  if (is_integer(type)) return {j.get<uint64_t>(), {}};
  auto part = [&](const Json& p) -> double {
    return type.digits == 53 ? parse_double(p) : static_cast<float>(parse_double(p));
  };
  if (type.kind == 'c') return {0, {part(j.at(0)), part(j.at(1))}};
  return {0, part(j)};
}

inline std::string show(const Element& e, const TypeInfo& type) {
  if (type.kind == 'u') return std::to_string(e.whole);
  if (type.kind == 'i') return std::to_string(static_cast<int64_t>(e.whole));
  char text[64];
  std::snprintf(text, sizeof text, type.kind == 'c' ? "(%.17g, %.17g)" : "%.17g", e.z.real(),
                e.z.imag());
  return text;
}

// `x` must be representable in the type of `digits` significant bits.
inline uint64_t float_bits(double x, int digits) {
  if (digits == 53) return std::bit_cast<uint64_t>(x);
  const uint32_t single = std::bit_cast<uint32_t>(static_cast<float>(x));
  if (digits != 11) return digits == 24 ? single : single >> 16;
  const uint32_t sign = (single >> 16) & 0x8000;
  if (!std::isfinite(x)) return sign | (std::isnan(x) ? 0x7e00 : 0x7c00);
  if (std::abs(x) < 0x1p-14) return sign | static_cast<uint32_t>(std::abs(x) * 0x1p24);
  return sign | (((single & 0x7fffffff) >> 13) - (112 << 10));
}

inline double float_value(uint64_t bits, int digits) {
  if (digits == 53) return std::bit_cast<double>(bits);
  if (digits != 11)
    return std::bit_cast<float>(static_cast<uint32_t>(digits == 24 ? bits : bits << 16));
  const int exponent = (bits >> 10) & 31, fraction = bits & 1023;
  const double size =
      exponent == 31 ? (fraction ? NAN : INFINITY)
                     : std::ldexp(fraction + (exponent ? 1024 : 0), std::max(exponent, 1) - 25);
  return bits & 0x8000 ? -size : size;
}

static_assert(std::endian::native == std::endian::little);

inline void store(char* at, const Element& e, const TypeInfo& type) {
  const int parts = type.kind == 'c' ? 2 : 1, width = type.bytes / parts;
  for (int p = 0; p < parts; ++p) {
    const uint64_t bits =
        is_integer(type) ? e.whole : float_bits(p ? e.z.imag() : e.z.real(), type.digits);
    std::memcpy(at + p * width, &bits, width);
  }
}

inline Element load(const char* at, const TypeInfo& type) {
  const int parts = type.kind == 'c' ? 2 : 1, width = type.bytes / parts, spare = 64 - 8 * width;
  uint64_t bits[2] = {};
  for (int p = 0; p < parts; ++p) std::memcpy(&bits[p], at + p * width, width);
  if (type.kind == 'u') return {bits[0], {}};
  if (type.kind == 'i')
    return {static_cast<uint64_t>(static_cast<int64_t>(bits[0] << spare) >> spare), {}};
  return {0, {float_value(bits[0], type.digits), float_value(bits[1], type.digits)}};
}

struct Tolerance {
  int ulp = -1;  // negative: the same bits
  double abs = 0;
};

inline bool matches(const Element& got, const Element& want, const TypeInfo& type,
                    Tolerance tolerance) {
  if (is_integer(type)) return got.whole == want.whole;
  auto close = [&](double g, double w) {
    if (std::isnan(g) || std::isnan(w)) return std::isnan(g) && std::isnan(w);
    if (tolerance.ulp < 0) return g == w && std::signbit(g) == std::signbit(w);
    if (std::isinf(g) || std::isinf(w)) return g == w;
    const double size = std::max(std::abs(want.z.real()), std::abs(want.z.imag()));
    int exponent = type.min_exponent;
    if (size != 0) std::frexp(size, &exponent);
    const double spacing = std::ldexp(1.0, std::max(exponent, type.min_exponent) - type.digits);
    return std::abs(g - w) <= tolerance.ulp * spacing + tolerance.abs;
  };
  return close(got.z.real(), want.z.real()) && close(got.z.imag(), want.z.imag());
}

}  // namespace conformance
