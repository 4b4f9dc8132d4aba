// Operands of the sizes, dtypes and layouts that people use, for both libraries.
#pragma once

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <sinter/sinter.hpp>
#include <string>
#include <vector>

using Ints = std::vector<int64_t>;
using sinter::DType;

enum Needs { kAny = 0, kFloating = 1, kInteger = 2, kComplex = 4, kUnchecked = 8 };

struct Type {
  const char* name;
  at::ScalarType theirs;
  DType ours;
  int kind, weight;
};
inline const std::vector<Type> kTypes = {
    {"f32", at::kFloat, DType::Float32, kFloating, 8},
    {"f64", at::kDouble, DType::Float64, kFloating, 3},
    {"bf16", at::kBFloat16, DType::BFloat16, kFloating, 1},
    {"f16", at::kHalf, DType::Float16, kFloating, 1},
    {"u8", at::kByte, DType::UInt8, kInteger, 2},
    {"i32", at::kInt, DType::Int32, kInteger, 1},
    {"i64", at::kLong, DType::Int64, kInteger, 1},
    {"c64", at::kComplexFloat, DType::Complex64, kComplex, 1},
    {"c128", at::kComplexDouble, DType::Complex128, 0, 0},
    {"i8", at::kChar, DType::Int8, 0, 0},
    {"bool", at::kBool, DType::Bool, 0, 0},
};

class Draw {
 public:
  explicit Draw(uint64_t seed) : bits_(seed) {}
  int64_t below(int64_t n) { return int64_t(bits_() % uint64_t(n)); }

  int64_t among(const Ints& choices) { return choices[below(std::ssize(choices))]; }

  const Type& type(int needs) {
    const int kinds = needs & ~kUnchecked ? needs : kFloating | kInteger;
    std::vector<const Type*> bag;
    for (const Type& t : kTypes) bag.insert(bag.end(), t.kind & kinds ? t.weight : 0, &t);
    return *bag[below(std::ssize(bag))];
  }

  // Between 20,000 and 2,000,000 elements, in one to four dimensions that people use.
  Ints sizes() {
    static const Ints kUsual = {2,  3,  3,   4,   7,   10,  16,  28,   32,
                                50, 64, 100, 128, 224, 500, 768, 1024, 4096};
    for (;;) {
      Ints sizes(1 + below(4));
      for (int64_t& size : sizes) size = among(kUsual);
      if (sizes.size() < 3)
        sizes[below(std::ssize(sizes))] = int64_t(std::exp2(8 + below(130) / 10.0));
      const int64_t count = std::reduce(sizes.begin(), sizes.end(), int64_t{1}, std::multiplies{});
      if (count >= 20'000 && count <= 2'000'000) return sizes;
    }
  }

  Ints order(int64_t rank) {
    Ints order(rank);
    std::iota(order.begin(), order.end(), 0);
    for (int64_t i = rank - 1; i > 0; --i) std::swap(order[i], order[below(i + 1)]);
    return order;
  }

  // Contiguous six times in ten, else permuted, cropped or stepped.
  at::Tensor laid_out(const at::Tensor& values) {
    const int64_t kind = below(10), d = below(values.dim());
    Ints room = values.sizes().vec();
    if (kind < 6) return values;
    if (kind < 8)
      return at::empty_permuted(room, order(values.dim()), values.options()).copy_(values);
    room[d] = kind == 8 ? room[d] + 2 : room[d] * 2;
    const at::Tensor base = at::zeros(room, values.options());
    return (kind == 8 ? base.slice(d, 0, -2) : base.slice(d, 0, room[d], 2)).copy_(values);
  }

  at::Tensor tensor(const Ints& sizes, const Type& type) {
    if (type.kind == kInteger) return laid_out(at::randint(1, 100, sizes, type.theirs));
    return laid_out(at::rand(sizes, type.theirs) * 3 + 0.25);
  }

 private:
  std::mt19937_64 bits_;
};

inline const Type& type_of(const at::Tensor& t) {
  return *std::ranges::find(kTypes, t.scalar_type(), &Type::theirs);
}

inline sinter::Tensor copy_of(const at::Tensor& t) {
  if (!t.defined()) return {};
  const Type& type = type_of(t);
  sinter::Tensor copy = sinter::empty_strided(t.sizes().vec(), t.strides().vec(), type.ours);
  copy.copy_(sinter::from_blob(t.data_ptr(), t.sizes().vec(), t.strides().vec(), type.ours));
  return copy;
}

inline std::string text_of(at::IntArrayRef list) {
  std::string text;
  for (int64_t each : list) text += (text.empty() ? "" : ",") + std::to_string(each);
  return "[" + text + "]";
}

inline std::string text_of(const at::Tensor& t) {
  return text_of(t.sizes()) + (t.is_contiguous() ? "" : ":" + text_of(t.strides()));
}
