// Inputs that take a sort down its different paths, and a plain sort to hold it to.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "support/backends.hpp"

namespace sinter::test {

using Indices = std::vector<int64_t>;

inline constexpr DType kRealDTypes[] = {
    DType::Bool,     DType::UInt8,   DType::Int8,   DType::UInt16, DType::Int16,
    DType::UInt32,   DType::Int32,   DType::UInt64, DType::Int64,  DType::Float16,
    DType::BFloat16, DType::Float32, DType::Float64};

inline Indices ints(const TensorLike& t) { return t.to_vector<int64_t>(); }

/// Also in the signs of zeros and the payloads of NaNs.
inline bool same_bits(const Tensor& a, const Tensor& b) {
  const Tensor x = a.contiguous(), y = b.contiguous();
  return x.dtype() == y.dtype() && x.sizes() == y.sizes() &&
         std::memcmp(x.data<void>(), y.data<void>(), x.numel() * x.element_size()) == 0;
}

/// Each bit is random, so a floating dtype has all exponents and many different NaNs.
inline Tensor random_bits(const IntList& sizes, DType dtype, Generator& random) {
  const Tensor result = empty(sizes, dtype);
  const int64_t count = result.numel() * result.element_size();
  const Tensor bytes = randint(0, dtype == DType::Bool ? 2 : 256, {count}, random, DType::UInt8);
  return result.write<void>([&](void* to) { std::memcpy(to, bytes.data<void>(), count); });
}

inline std::map<std::string, Tensor> patterns(const IntList& sizes, DType dtype) {
  Generator random(7);
  const Tensor normal = randn(sizes, random, DType::Float64).eval();
  const Tensor ramp = arange(normal.numel(), DType::Float64).view(sizes);
  const Tensor rare = rand(sizes, random) < 0.02;
  const double step = dtype == DType::Float64 ? 0x1p-50 : is_floating_point(dtype) ? 0x1p-22 : 1;
  const auto as_dtype = [&](const Tensor& t) { return t.to(dtype).eval(); };
  return {
      {"bits", random_bits(sizes, dtype, random)},
      {"normal", as_dtype(normal * 40)},
      {"few values and both zeros", as_dtype(round(normal))},
      {"some NaNs", as_dtype(where(rare, NAN, normal))},
      {"a cluster and outliers", as_dtype(where(rare, 1e30, 1 + step * round(abs(normal) * 9)))},
      {"ascending", as_dtype(ramp)},
      {"descending", as_dtype(normal.numel() - ramp)},
      {"equal", as_dtype(ones(sizes))}};
}

template <class T>
bool is_below(T a, T b) {
  return a < b || (!std::isnan(a) && std::isnan(b));
}

template <class T>
Indices stable_order_of(const std::vector<T>& values, int64_t length, bool descending) {
  Indices order(values.size());
  for (size_t first = 0; first < values.size(); first += length) {
    const T* row = values.data() + first;
    int64_t* const begin = order.data() + first;
    std::iota(begin, begin + length, 0);
    std::sort(begin, begin + length, [=](int64_t i, int64_t j) {
      if (is_below(row[i], row[j])) return !descending;
      return is_below(row[j], row[i]) ? descending : i < j;
    });
  }
  return order;
}

/// What `argsort(x, -1, descending)` must give.
inline Tensor stable_order(const Tensor& x, bool descending = false) {
  const auto as = [&]<class T>(T) {
    return tensor(stable_order_of(x.to_vector<T>(), x.size(-1), descending)).view(x.sizes());
  };
  if (is_floating_point(x.dtype())) return as(double{});
  return x.dtype() == DType::UInt64 ? as(uint64_t{}) : as(int64_t{});
}

/// `gather` along the last dimension of a contiguous `x`, which moves bits and looks at none.
inline Tensor picked(const Tensor& x, const Tensor& order) {
  const Indices indices = ints(order);
  const int64_t size = x.element_size(), count = order.size(-1), length = x.size(-1);
  const auto* from = static_cast<const char*>(x.data<void>());
  return empty(order.sizes(), x.dtype()).write<void>([&](void* to) {
    for (int64_t i = 0; i < std::ssize(indices); ++i)
      std::memcpy(static_cast<char*>(to) + i * size,
                  from + (i / count * length + indices[i]) * size, size);
  });
}

}  // namespace sinter::test
