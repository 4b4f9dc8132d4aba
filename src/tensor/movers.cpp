#include "tensor/movers.hpp"

#include <algorithm>
#include <bit>

#include "math/bitwise.hpp"
#include "math/pack.hpp"
#include "tensor/elements.hpp"

namespace sinter::detail {
namespace {

template <class T, T (*combine)(T, T)>
void move_runs(const Runs& runs, void* destination, const void* source) {
  const auto [size, to_stride, from_stride] = runs.run;
  const int64_t place_stride = runs.to, step = runs.from;
  const T* from = static_cast<const T*>(source);
  for (const int64_t place : runs.places) {
    T* to = static_cast<T*>(destination) + place * place_stride;
    if (size == 1) {
      *to = combine(*to, *from);
    } else if (to_stride == 1 && from_stride == 1) {
      for (int64_t i = 0; i < size; ++i) to[i] = combine(to[i], from[i]);
    } else {
      for (int64_t i = 0; i < size; ++i)
        to[i * to_stride] = combine(to[i * to_stride], from[i * from_stride]);
    }
    from += step;
  }
}

template <class T>
T second(T /*first*/, T value) {
  return value;
}

template <class T>
T plus(T a, T b) {
  return static_cast<T>(a + b);
}

template <class T>
struct Parts {
  T real, imag;
  Parts operator+(const Parts& other) const { return {real + other.real, imag + other.imag}; }
};

uint8_t either(uint8_t a, uint8_t b) { return (a | b) != 0; }

using Word = math::Pack<uint32_t, 4>;
using Real = math::Pack<float, 4>;

struct Half {
  static float widen(uint16_t bits) { return math::emulated_from_half(Word(bits)).registers[0][0]; }
  static uint16_t round(float x) {
    return static_cast<uint16_t>(math::emulated_to_half(Real(x)).registers[0][0]);
  }
};

struct BFloat {
  static float widen(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }
  static uint16_t round(float x) {
    return static_cast<uint16_t>(math::bits_of(math::round_to_bfloat16(Real(x))).registers[0][0] >>
                                 16);
  }
};

// Calls `visit` with each element of the destination that has a total, and with that total.
template <class Visit>
void with_totals(const Runs& runs, void* destination, Visit visit) {
  float* total = runs.totals->values.data();
  for (const int64_t place : runs.totals->places) {
    uint16_t* to = static_cast<uint16_t*>(destination) + place * runs.to;
    for (int64_t i = 0; i < runs.run.size; ++i) visit(to[i * runs.run.to], *total++);
  }
}

template <class Format>
void add_runs_and_round(const Runs& runs, void* destination, const void* source) {
  const Runs into_totals = {
      runs.totals->slots, runs.run.size, runs.from, {runs.run.size, 1, runs.run.from}};
  with_totals(runs, destination,
              [](uint16_t element, float& total) { total = Format::widen(element); });
  move_runs<float, plus<float>>(into_totals, runs.totals->values.data(), source);
  with_totals(runs, destination,
              [](uint16_t& element, float total) { element = Format::round(total); });
}

}  // namespace

// A hash table finds the repeated places, so the work does not grow with the destination. If there
// are few enough places for an entry each, they need no hashing.
Totals::Totals(std::span<const int64_t> named, int64_t run_size) : slots(named.size()) {
  constexpr int64_t kFree = -1;
  const auto range = static_cast<size_t>(std::ranges::max(named)) + 1;
  const size_t hashed_size = std::bit_ceil(2 * named.size());
  const bool hashes = range > hashed_size;
  const int shift = 64 - std::countr_zero(hashed_size);
  runtime::PooledVector<int64_t> table(hashes ? hashed_size : range, kFree);
  for (size_t i = 0; i < named.size(); ++i) {
    auto entry = static_cast<size_t>(named[i]);
    if (hashes) {
      entry = entry * 0x9e3779b97f4a7c15 >> shift;
      while (table[entry] != kFree && places[table[entry]] != named[i])
        entry = (entry + 1) & (hashed_size - 1);
    }
    if (table[entry] == kFree) {
      table[entry] = std::ssize(places);
      places.push_back(named[i]);
    }
    slots[i] = table[entry];
  }
  values.resize(places.size() * run_size);
}

Mover copier(DType dtype) {
  return with_bytes(dtype, []<class T>(T) -> Mover { return move_runs<T, second<T>>; });
}

Mover adder(DType dtype) {
  switch (dtype) {
    case DType::Bool: return move_runs<uint8_t, either>;
    case DType::Float16: return add_runs_and_round<Half>;
    case DType::BFloat16: return add_runs_and_round<BFloat>;
    case DType::Float32: return move_runs<float, plus<float>>;
    case DType::Float64: return move_runs<double, plus<double>>;
    case DType::Complex64: return move_runs<Parts<float>, plus<Parts<float>>>;
    case DType::Complex128: return move_runs<Parts<double>, plus<Parts<double>>>;
    default: return with_bits(dtype, []<class T>(T) -> Mover { return move_runs<T, plus<T>>; });
  }
}

}  // namespace sinter::detail
