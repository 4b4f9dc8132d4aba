#include "math/helpers.hpp"

#include <bit>
#include <cmath>

#include "math/coefficients.hpp"
#include "math/floats.hpp"

namespace sinter::math {
namespace {

template <class T, auto function>
void each(void* out, const void* a, const void* b, int64_t count) {
  T* results = static_cast<T*>(out);
  for (int64_t i = 0; i < count; ++i) {
    function(results[i], static_cast<const T*>(a)[i], static_cast<const T*>(b)[i]);
  }
}

template <class T, auto function>
const void* entry() {
  return reinterpret_cast<const void*>(&each<T, function>);
}

// fma and fmod have one right answer, so every libm agrees on them.
void fused(double& out, double a, double b) { out = std::fma(a, b, out); }

template <class T>
void modulo(T& out, T a, T b) {
  out = std::fmod(a, b);
}

/// An angle, as a binary fraction of a whole turn.
using Turn = __uint128_t;
constexpr Turn kQuarter = Turn{1} << 126;

// The 64 binary digits of 2/pi from number `first` on, counting from the table's start.
uint64_t digits_from(int first) {
  const Turn pair = Turn{kTwoOverPi[first / 64]} << 64 | kTwoOverPi[first / 64 + 1];
  return static_cast<uint64_t>(pair >> (64 - first % 64));
}

// Payne and Hanek's reduction: the digits of 2/pi that would only add whole turns are skipped.
Turn to_turn(double angle) {
  using F = Format<double>;
  const auto bits = std::bit_cast<uint64_t>(std::fabs(angle));
  const Turn significand = (bits & F::kFractionMask) | (F::kFractionMask + 1);
  const int exponent = static_cast<int>(bits >> F::kFractionBits) - F::kBias - F::kFractionBits;
  const int first = exponent + 62;
  const Turn size = (significand * digits_from(first) << 64) +
                    significand * digits_from(first + 64) +
                    (significand * digits_from(first + 128) >> 64);
  return angle < 0 ? -size : size;
}

// For a turn within a quarter of 0, either way.
double to_radians(Turn turn) {
  const auto signed_turn = static_cast<__int128_t>(turn);
  const auto high = static_cast<double>(signed_turn);
  const auto low = static_cast<double>(signed_turn - static_cast<__int128_t>(high));
  const auto& pi = Fit<double>::kPiParts;
  return std::fma(high, pi[0], high * pi[1] + low * pi[0]) * 0x1p-127;
}

double sine_angle(Turn turn) {
  return to_radians(turn + kQuarter < 2 * kQuarter ? turn : 2 * kQuarter - turn);
}
double cosine_angle(Turn turn) { return sine_angle(turn + kQuarter); }
double tangent_angle(Turn turn) {
  return to_radians((turn + kQuarter / 2) % kQuarter - kQuarter / 2);
}
double tangent_is_inverted(Turn turn) {
  return static_cast<double>((turn + kQuarter / 2) / kQuarter % 2);
}

template <double (*function)(Turn)>
void of_angle(double& out, double a, double /*unused*/) {
  out = std::isfinite(a) && std::fabs(a) >= 1 ? function(to_turn(a)) : Format<double>::kNan;
}

}  // namespace

const void* const* helper_table() {
  static const void* const table[] = {
      entry<double, fused>(),
      entry<float, modulo<float>>(),
      entry<double, modulo<double>>(),
      entry<double, of_angle<sine_angle>>(),
      entry<double, of_angle<cosine_angle>>(),
      entry<double, of_angle<tangent_angle>>(),
      entry<double, of_angle<tangent_is_inverted>>(),
  };
  return table;
}

}  // namespace sinter::math
