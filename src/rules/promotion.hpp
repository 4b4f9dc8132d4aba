// Which dtype an op computes in. `promote_types` and `can_cast` are public, in dtype.hpp.
#pragma once

#include <optional>
#include <sinter/dtype.hpp>
#include <sinter/scalar.hpp>

namespace sinter::rules {

enum class Category : uint8_t { Bool, Integer, Floating, Complex };

constexpr Category category_of(DType t) {
  if (t == DType::Bool) return Category::Bool;
  if (is_complex(t)) return Category::Complex;
  return is_floating_point(t) ? Category::Floating : Category::Integer;
}

constexpr bool is_half(DType t) { return t == DType::Float16 || t == DType::BFloat16; }
/// Bool or an integer type.
constexpr bool is_integral(DType t) { return category_of(t) <= Category::Integer; }
constexpr bool is_unsigned(DType t) { return t == DType::UInt8 || t >= DType::UInt16; }

/// The dtype of each part of a complex one; any other is its own.
constexpr DType real_dtype(DType t) {
  return t == DType::Complex64 ? DType::Float32 : t == DType::Complex128 ? DType::Float64 : t;
}
/// The complex dtype that holds a floating one.
constexpr DType complex_dtype(DType t) {
  return real_dtype(t) == DType::Float64 ? DType::Complex128 : DType::Complex64;
}
/// Float32 for Bool and the integers; any other is kept.
constexpr DType floating_dtype(DType t) { return is_integral(t) ? DType::Float32 : t; }
/// Float32 for the half types; any other is kept.
constexpr DType widened_dtype(DType t) { return is_half(t) ? DType::Float32 : t; }

/// Bool, Int64, Float32 or Complex64; UInt64 for an integer beyond Int64.
DType default_dtype(const Scalar& number);

/// `promote_types`, naming `op` if it throws.
DType promote(const char* op, DType a, DType b);

/// The common dtype of some operands. They rank in three tiers: tensors with dimensions, tensors
/// without, and numbers. A lower tier counts only if it brings a higher category.
class Promotion {
 public:
  explicit Promotion(const char* op) : op_(op) {}

  void add(DType dtype, size_t rank) { join(rank > 0 ? dimensioned_ : zero_dim_, dtype); }
  void add(const Scalar& number) { join(numbers_, default_dtype(number)); }
  /// Needs at least one operand.
  DType result() const;

 private:
  using Tier = std::optional<DType>;
  void join(Tier& tier, DType dtype) const {
    tier = !tier || *tier == dtype ? dtype : promote(op_, *tier, dtype);
  }
  Tier combine(Tier higher, Tier lower) const;

  const char* op_;
  Tier dimensioned_, zero_dim_, numbers_;
};

/// The largest finite value of a floating dtype, or of a complex one's parts.
double largest_finite(DType dtype);

/// The finite values of a dtype, or of a complex one's parts.
struct Range {
  Scalar lowest, highest;
};
Range range_of(DType dtype);

/// Whether `dtype` has room for `number`, which may lose its fraction or be rounded.
bool fits(const Scalar& number, DType dtype);
/// Whether every value of `from` fits `to`.
bool always_fits(DType from, DType to);

/// Throws, naming `op`, unless `number` fits `dtype`.
void check_fits(const char* op, const Scalar& number, DType dtype);
/// The same, but an unsigned type also takes the negative integers down to minus its maximum. That
/// suits a number that is added, and PyTorch's `full(sizes, -1)` for all ones.
void check_magnitude(const char* op, const Scalar& number, DType dtype);

}  // namespace sinter::rules
