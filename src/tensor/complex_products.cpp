#include "tensor/complex_products.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/sharing.hpp"
#include "support/tuning.hpp"
#include "tensor/compose.hpp"
#include "tensor/library_call.hpp"

namespace sinter::detail {
namespace {

// std::complex would hand a NaN to the compiler's own library, whose answers differ.
struct Number {
  double re, im;

  Number operator*(Number z) const { return {re * z.re - im * z.im, re * z.im + im * z.re}; }
  double size() const { return std::abs(re) + std::abs(im); }
  Number shifted(int bits) const { return {std::ldexp(re, bits), std::ldexp(im, bits)}; }
};

// A product with an exponent of its own, which is 0 until it first leaves the range of Float64.
class Product {
 public:
  void multiply(Number factor) {
    const Number next = value_ * factor;
    if (next.size() > 0x1p-960 && next.size() < INFINITY) [[likely]]
      value_ = next;
    else
      value_ = value_.size() == 0 ? next : near_one(value_) * near_one(factor);
  }

  Number value() const {
    if (exponent_ == 0) return value_;
    return value_.shifted(static_cast<int>(std::clamp<int64_t>(exponent_, INT32_MIN, INT32_MAX)));
  }

 private:
  // Moves the exponent of `z` into the product's.
  Number near_one(Number z) {
    if (!std::isfinite(z.re) || !std::isfinite(z.im)) return z;
    int bits = 0;
    std::frexp(std::max(std::abs(z.re), std::abs(z.im)), &bits);
    exponent_ += bits;
    return z.shifted(-bits);
  }

  Number value_ = {1, 0};
  int64_t exponent_ = 0;
};

// A row-major tensor as blocks of `length` rows. Each column of a block has one product.
struct Columns {
  int64_t length, width;
  Products kept;

  // Several columns go down their rows together: neighbours so that memory is read in order, and
  // others so that a multiplication need not wait for the one before it.
  template <class Part>
  void multiply(int64_t column, int64_t end, const Part* factors, Part* results) const {
    constexpr int64_t kMostAtOnce = 64;
    int64_t starts[kMostAtOnce];
    Product products[kMostAtOnce];
    const auto store = [&](int64_t at, const Product& product) {
      const auto [re, im] = product.value();
      results[2 * at] = static_cast<Part>(re);
      results[2 * at + 1] = static_cast<Part>(im);
    };
    while (column < end) {
      const int64_t count = std::min(std::clamp<int64_t>(width, 4, kMostAtOnce), end - column);
      for (int64_t i = 0; i < count; ++i) {
        starts[i] = (column + i) / width * width * length + (column + i) % width;
        products[i] = {};
      }
      for (int64_t row = 0; row < length; ++row) {
        for (int64_t i = 0; i < count; ++i) {
          const int64_t at = starts[i] + row * width;
          products[i].multiply({factors[2 * at], factors[2 * at + 1]});
          if (kept == Products::Running) store(at, products[i]);
        }
      }
      for (int64_t i = 0; kept == Products::Last && i < count; ++i) store(column + i, products[i]);
      column += count;
    }
  }
};

}  // namespace

Tensor complex_products(const char* op, const Tensor& x, size_t dim, Products kept) {
  const Tensor factors = row_major(op, x, x.dtype());
  IntList sizes = x.sizes();
  Columns columns{sizes[dim], 1, kept};
  for (size_t inner = dim + 1; inner < sizes.size(); ++inner) columns.width *= sizes[inner];
  if (kept == Products::Last) sizes[dim] = 1;

  const LibraryCall call(op, {factors});
  const void* source = factors.data<void>();
  const int threads =
      runtime::threads_for(tuning::kComplexProductTime * static_cast<double>(x.numel()));
  return graph::allocate(op, make_layout(op, sizes), x.dtype()).write<void>([&](void* results) {
    runtime::share_out(x.numel() / columns.length, threads, [&](int64_t first, int64_t end) {
      if (x.dtype() == DType::Complex64)
        columns.multiply(first, end, static_cast<const float*>(source),
                         static_cast<float*>(results));
      else
        columns.multiply(first, end, static_cast<const double*>(source),
                         static_cast<double*>(results));
    });
  });
}

}  // namespace sinter::detail
