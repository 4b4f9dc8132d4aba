#include "math/helpers.hpp"

#include <cmath>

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

}  // namespace

const void* const* helper_table() {
  static const void* const table[] = {
      entry<double, fused>(),
      entry<float, modulo<float>>(),
      entry<double, modulo<double>>(),
  };
  return table;
}

}  // namespace sinter::math
