// Products of vectors and matrices.
#include <algorithm>
#include <numeric>
#include <sinter/factories.hpp>
#include <sinter/reductions.hpp>

#include "rules/broadcast.hpp"
#include "rules/promotion.hpp"
#include "support/check.hpp"
#include "support/tuning.hpp"
#include "tensor/blas/product.hpp"
#include "tensor/compose.hpp"
#include "tensor/contraction.hpp"
#include "tensor/library_call.hpp"
#include "tensor/sharing.hpp"

namespace sinter {
namespace {

void check_vectors(const char* op, const TensorLike& a, const TensorLike& b) {
  const Layout &left = graph::layout_of(op, a), &right = graph::layout_of(op, b);
  SINTER_CHECK(left.rank() == 1 && right.rank() == 1, ShapeError,
               "{}: takes two vectors, but the sizes are {} and {}; for matrices use matmul", op,
               left.sizes, right.sizes);
}

Tensor sum_of_products(const Tensor& a, const Tensor& b, int64_t from_end) {
  const Tensor products = a * b;
  return graph::reduce(products, kernel::Combine::Sum, uint64_t{1} << (products.dim() + from_end));
}

IntList batch_sizes(const Layout& layout) {
  IntList sizes;
  for (size_t dim = 0; dim + 2 < layout.rank(); ++dim) sizes.push_back(layout.sizes[dim]);
  return sizes;
}

IntList followed_by(IntList sizes, int64_t rows, int64_t columns) {
  sizes.push_back(rows);
  sizes.push_back(columns);
  return sizes;
}

blas::Matrix matrix_of(const Tensor& x) {
  return {x.size(-2), x.size(-1), x.stride(-2), x.stride(-1)};
}

// `x` as a batch of matrices that BLAS can read. Only a layout that it cannot read is copied.
Tensor for_blas(Tensor x, const IntList& batch) {
  x = blas::can_read(matrix_of(x)) ? graph::for_reading(std::move(x)) : x.contiguous();
  return x.expand(followed_by(batch, x.size(-2), x.size(-1)));
}

// A batch of products, cut into tasks that threads can take.
class Tasks {
 public:
  Tasks(const Tensor& a, const Tensor& b, const IntList& batch)
      : product_{a.dtype(), matrix_of(a), matrix_of(b), b.size(-1)},
        batch_(batch),
        a_strides_(a.strides()),
        b_strides_(b.strides()),
        a_(static_cast<const char*>(a.data<void>())),
        b_(static_cast<const char*>(b.data<void>())) {
    while (!batch_.empty() && fold_into_rows(batch_.size() - 1)) batch_.erase(batch_.size() - 1);
    for (const int64_t size : batch_) products_ *= size;
  }

  int64_t count() const { return products_ * pieces_; }

  /// Roughly the time that one thread would take.
  double nanoseconds() const {
    const auto m = static_cast<double>(product_.a.rows),
               k = static_cast<double>(product_.a.columns);
    const auto n = static_cast<double>(product_.b.columns);
    return static_cast<double>(products_) *
           (tuning::kMatmulTime + tuning::kMatmulTermTime * m * n * k +
            tuning::kMatmulElementTime * (m * k + k * n + m * n));
  }

  /// Cuts each product into bands, unless there are enough products to share evenly.
  void cut_for(int64_t threads) {
    const int64_t length = std::max(product_.a.rows, product_.b.columns);
    if (products_ < 4 * threads) pieces_ = std::min(length, threads / std::gcd(threads, products_));
  }

  void run(const blas::Turn& turn, int64_t task, char* result) const {
    blas::Product band = product_;
    int64_t a = 0, b = 0, which = task / pieces_, out = which * band.a.rows * band.b.columns;
    for (size_t dim = batch_.size(); dim-- > 0; which /= batch_[dim]) {
      a += which % batch_[dim] * a_strides_[dim];
      b += which % batch_[dim] * b_strides_[dim];
    }
    const bool of_rows = band.a.rows >= band.b.columns;
    int64_t& length = of_rows ? band.a.rows : band.b.columns;
    const int64_t piece = task % pieces_, start = length * piece / pieces_;
    length = length * (piece + 1) / pieces_ - start;
    a += of_rows ? start * band.a.row_stride : 0;
    b += of_rows ? 0 : start * band.b.column_stride;
    out += start * (of_rows ? band.result_row_stride : 1);
    const int64_t bytes = element_size(band.dtype);
    blas::multiply(turn, band, a_ + a * bytes, b_ + b * bytes, result + out * bytes);
  }

 private:
  // Left factors that follow each other in memory, and share the right one, are one taller matrix.
  bool fold_into_rows(size_t dim) {
    if (batch_[dim] == 1) return true;
    blas::Matrix taller = product_.a;
    if (taller.rows == 1) taller.row_stride = a_strides_[dim];
    if (b_strides_[dim] != 0 || a_strides_[dim] != taller.rows * taller.row_stride) return false;
    taller.rows *= batch_[dim];
    if (!blas::can_read(taller)) return false;
    product_.a = taller;
    return true;
  }

  blas::Product product_;
  IntList batch_, a_strides_, b_strides_;
  const char *a_, *b_;
  int64_t products_ = 1, pieces_ = 1;
};

Tensor multiply_by_blas(Tensor a, Tensor b, const IntList& batch) {
  a = for_blas(std::move(a), batch);
  b = for_blas(std::move(b), batch);
  eval(a, b);
  const detail::LibraryCall call("matmul", {a, b});
  Tasks tasks(a, b, batch);
  const int threads = std::min(runtime::threads_for(tasks.nanoseconds()), blas::max_turns());
  tasks.cut_for(threads);
  return empty(followed_by(batch, a.size(-2), b.size(-1)), a.dtype()).write<void>([&](void* first) {
    detail::share_out(tasks.count(), threads, [&](int64_t task, int64_t end) {
      const blas::Turn turn;
      for (; task < end; ++task) tasks.run(turn, task, static_cast<char*>(first));
    });
  });
}

// For a row times a column a fused sum is as fast, and more accurate.
bool suits_blas(DType dtype, int64_t rows, int64_t inner, int64_t columns) {
  return !rules::is_integral(dtype) && (rows > 1 || columns > 1) &&
         std::max({rows, inner, columns}) <= blas::kMaxCount && blas::available();
}

}  // namespace

Tensor dot(TensorArg a, TensorArg b) {
  check_vectors("dot", *a, *b);
  const DType dtype = detail::dtype_of_factors("dot", *a, *b), wide = rules::widened_dtype(dtype);
  SINTER_CHECK(a->numel() == b->numel(), ShapeError,
               "dot: the vectors have {} and {} elements; they need as many", a->numel(),
               b->numel());
  if (a->numel() == 0) return graph::with_fault_of(zeros({}, dtype), {a, b});
  return detail::compose([&] {
    return detail::reshape_result(
        "dot", sum_of_products(Tensor(std::move(a)).to(wide), Tensor(std::move(b)).to(wide), -1),
        {}, dtype);
  });
}

Tensor outer(TensorArg a, TensorArg b) {
  check_vectors("outer", *a, *b);
  const IntList column = {a->numel(), 1};
  return detail::compose(
      [&]() -> Tensor { return Tensor(std::move(a)).view(column) * Tensor(std::move(b)); });
}

Tensor matmul(TensorArg a, TensorArg b, MatmulMode mode) {
  const char* op = "matmul";
  const LayoutRef left = detail::keep_layout(op, *a), right = detail::keep_layout(op, *b);
  SINTER_CHECK(left->rank() > 0 && right->rank() > 0, ShapeError,
               "{}: the sizes are {} and {}, but each factor needs a dimension; to scale, use *",
               op, left->sizes, right->sizes);
  const bool is_row = left->rank() == 1, is_column = right->rank() == 1;
  const int64_t rows = is_row ? 1 : a->size(-2), columns = is_column ? 1 : b->size(-1);
  const int64_t inner = a->size(-1), right_inner = b->size(is_column ? 0 : -2);
  SINTER_CHECK(inner == right_inner, ShapeError,
               "{}: sizes {} and {} cannot be multiplied, since {} columns meet {} rows", op,
               left->sizes, right->sizes, inner, right_inner);
  const DType dtype = detail::dtype_of_factors(op, *a, *b), wide = rules::widened_dtype(dtype);
  const IntList batch = rules::broadcast_sizes(op, batch_sizes(*left), batch_sizes(*right));
  IntList sizes = batch;
  if (!is_row) sizes.push_back(rows);
  if (!is_column) sizes.push_back(columns);
  if (left->numel == 0 || right->numel == 0)
    return graph::with_fault_of(zeros(sizes, dtype), {a, b});

  const auto matrix = [wide](TensorArg x, int64_t missing) {
    const Tensor widened = Tensor(std::move(x)).to(wide);
    return widened.dim() == 1 ? widened.unsqueeze(missing) : widened;
  };
  return detail::compose([&] {
    Tensor product = mode == MatmulMode::Fastest && suits_blas(dtype, rows, inner, columns)
                         ? multiply_by_blas(matrix(std::move(a), 0), matrix(std::move(b), 1), batch)
                         : sum_of_products(matrix(std::move(a), 0).unsqueeze(-1),
                                           matrix(std::move(b), 1).unsqueeze(-3), -2);
    return detail::reshape_result(op, std::move(product), sizes, dtype);
  });
}

Tensor TensorLike::matmul(TensorArg other) const { return sinter::matmul(*this, std::move(other)); }

bool blas_available() { return blas::available(); }

}  // namespace sinter
