// The products of two tensors, besides `matmul` and `einsum`.
#include <algorithm>
#include <sinter/products.hpp>
#include <sinter/structure.hpp>

#include "rules/broadcast.hpp"
#include "rules/dims.hpp"
#include "rules/promotion.hpp"
#include "tensor/compose.hpp"
#include "tensor/contraction.hpp"
#include "tensor/geometry.hpp"
#include "tensor/inner_products.hpp"

namespace sinter {
namespace {

using detail::compose;

// `x` with its other dimensions, then `gap` new ones of size 1, and then `dims` at `sizes`.
Tensor summed_last(const char* op, const Tensor& x, const IntList& dims, const IntList& sizes,
                   size_t gap) {
  const uint64_t summed = detail::mask_of(op, dims, x.dim());
  detail::Geometry moved(op, x);
  for (size_t dim = moved.rank(); dim-- > 0;)
    if (summed >> dim & 1) moved.erase_dim(dim);
  while (gap-- > 0) moved.insert_dim(moved.rank());
  for (size_t i = 0; i < dims.size(); ++i) {
    moved.sizes.push_back(sizes[i]);
    moved.strides.push_back(x.size(dims[i]) == sizes[i] ? x.stride(dims[i]) : 0);
  }
  return moved.view();
}

IntList paired_sizes(const char* op, const TensorLike& a, const TensorLike& b,
                     const IntList& a_dims, const IntList& b_dims) {
  const detail::Geometry left(op, a), right(op, b);
  SINTER_CHECK(a_dims.size() == b_dims.size(), ValueError,
               "{}: dimensions {} cannot be paired with {}; name as many of each", op, a_dims,
               b_dims);
  IntList sizes;
  for (size_t i = 0; i < a_dims.size(); ++i) {
    const int64_t m = left.sizes[left.existing_dim(a_dims[i])];
    const int64_t n = right.sizes[right.existing_dim(b_dims[i])];
    SINTER_CHECK(m == n || m == 1 || n == 1, ShapeError,
                 "{}: dimension {} of {} is paired with dimension {} of {}, but their sizes differ",
                 op, a_dims[i], left.sizes, b_dims[i], right.sizes);
    sizes.push_back(m == 1 ? n : m);
  }
  return sizes;
}

Tensor contract_pairs(const char* op, TensorArg a, TensorArg b, const IntList& a_dims,
                      const IntList& b_dims) {
  const IntList sizes = paired_sizes(op, *a, *b, a_dims, b_dims);
  const DType dtype = detail::dtype_of_factors(op, *a, *b);
  return compose([&] {
    const Tensor right = summed_last(op, Tensor(std::move(b)), b_dims, sizes, 0);
    const Tensor left =
        summed_last(op, Tensor(std::move(a)), a_dims, sizes, right.dim() - sizes.size());
    Tensor sums = detail::inner_products(op, left, right, sizes.size());
    const IntList result = sums.sizes();
    return detail::reshape_result(op, std::move(sums), result, dtype);
  });
}

bool equals(const Scalar& number, double value) {
  return number.real() == value && number.imag() == 0;
}

// A factor of `addmm` as the dtype sees it: an integer one drops the fraction.
Scalar as_factor(const Scalar& number, DType dtype) {
  rules::check_fits("addmm", number, rules::widened_dtype(dtype));
  if (is_complex(dtype) || number.is_integral()) return number;
  return rules::is_integral(dtype) ? Scalar(static_cast<int64_t>(number.real())) : number.real();
}

Tensor scaled(Tensor x, const Scalar& factor) {
  return equals(factor, 1) ? x : Tensor(std::move(x) * factor);
}

// The sizes of `x` at `rank`, each with a 1 after it or before it.
IntList interleaved(const IntList& sizes, size_t rank, bool outside) {
  IntList pairs = IntList::filled(2 * rank, 1);
  for (size_t i = 0; i < sizes.size(); ++i)
    pairs[2 * (rank - sizes.size() + i) + !outside] = sizes[i];
  return pairs;
}

}  // namespace

Tensor tensordot(TensorArg x, TensorArg other, int64_t count) {
  const Layout &a = graph::layout_of("tensordot", *x), &b = graph::layout_of("tensordot", *other);
  SINTER_CHECK(count >= 0 && std::cmp_less_equal(count, std::min(a.rank(), b.rank())), ValueError,
               "tensordot: cannot sum over {} dimensions of sizes {} and {}", count, a.sizes,
               b.sizes);
  IntList last, first;
  for (int64_t i = 0; i < count; ++i) {
    last.push_back(i - count);
    first.push_back(i);
  }
  return tensordot(std::move(x), std::move(other), last, first);
}

Tensor tensordot(TensorArg x, TensorArg other, const IntList& dims, const IntList& other_dims) {
  return contract_pairs("tensordot", std::move(x), std::move(other), dims, other_dims);
}

Tensor inner(TensorArg x, TensorArg other) {
  const Layout &left = graph::layout_of("inner", *x), &right = graph::layout_of("inner", *other);
  if (left.rank() == 0 || right.rank() == 0) return std::move(x) * std::move(other);
  SINTER_CHECK(left.sizes.back() == right.sizes.back(), ShapeError,
               "inner: sizes {} and {} must be equal in their last dimension", left.sizes,
               right.sizes);
  return contract_pairs("inner", std::move(x), std::move(other), -1, -1);
}

Tensor addmm(TensorArg x, TensorArg a, TensorArg b, Scalar beta, Scalar alpha) {
  const char* op = "addmm";
  const IntList &left = graph::layout_of(op, *a).sizes, &right = graph::layout_of(op, *b).sizes;
  SINTER_CHECK(left.size() == 2 && right.size() == 2 && left[1] == right[0], ShapeError,
               "{}: the factors have sizes {} and {}; they must be [m, k] and [k, n]", op, left,
               right);
  const LayoutRef layout = make_layout(op, {left[0], right[1]});
  SINTER_CHECK(rules::broadcasts_to(graph::layout_of(op, *x).sizes, layout->sizes), ShapeError,
               "{}: sizes {} do not broadcast to the product's {}", op, x->sizes(), layout->sizes);
  const DType dtype = detail::dtype_of_factors(op, *a, *b), wide = rules::widened_dtype(dtype);
  SINTER_CHECK(x->dtype() == dtype, TypeError,
               "{}: the factors are {} but the addend is {}; convert them to one dtype with to()",
               op, dtype, x->dtype());
  beta = as_factor(beta, dtype);
  alpha = as_factor(alpha, dtype);
  const bool adds = !equals(beta, 0), multiplies = !equals(alpha, 0) && left[1] > 0;
  return compose([&] {
    const Tensor addend(std::move(x)), rows(std::move(a)), columns = Tensor(std::move(b)).t();
    Tensor total = multiplies ? scaled(detail::rows_times_rows(op, rows, columns), alpha)
                              : graph::with_fault_of(graph::copy(0, layout, wide), {rows, columns});
    if (adds) return graph::copy(std::move(total) + scaled(addend.to(wide), beta), layout, dtype);
    return graph::with_fault_of(detail::row_major(op, std::move(total), dtype), {addend});
  });
}

Tensor kron(TensorArg x, TensorArg other) {
  const char* op = "kron";
  const IntList &a = graph::layout_of(op, *x).sizes, &b = graph::layout_of(op, *other).sizes;
  const size_t rank = std::max(a.size(), b.size());
  const IntList outer = interleaved(a, rank, true), block = interleaved(b, rank, false);
  const LayoutRef pairs = make_layout(op, rules::broadcast_sizes(op, outer, block));
  IntList sizes;
  for (size_t i = 0; i < rank; ++i) sizes.push_back(pairs->sizes[2 * i] * pairs->sizes[2 * i + 1]);
  return compose([&]() -> Tensor {
    const Tensor products = Tensor(std::move(x)).view(outer) * Tensor(std::move(other)).view(block);
    return products.reshape(sizes);
  });
}

Tensor cross(TensorArg x, TensorArg other, std::optional<int64_t> dim) {
  const char* op = "cross";
  const IntList &a = graph::layout_of(op, *x).sizes, &b = graph::layout_of(op, *other).sizes;
  const size_t along =
      dim ? rules::wrap_dim(op, *dim, a.size()) : std::ranges::find(a, 3) - a.begin();
  SINTER_CHECK(
      a.size() == b.size() && along < a.size() && a[along] == 3 && b[along] == 3, ShapeError,
      "{}: the sizes are {} and {}; they need as many dimensions, and a size of 3 in the one "
      "that holds the vectors",
      op, a, b);
  const DType dtype = x->dtype();
  SINTER_CHECK(other->dtype() == dtype && dtype != DType::Bool, TypeError,
               "{}: the vectors are {} and {}; convert them to one dtype of numbers with to()", op,
               dtype, other->dtype());
  const LayoutRef layout = make_layout(op, rules::broadcast_sizes(op, a, b));
  return detail::compose([&] {
    const auto d = static_cast<int64_t>(along);
    const std::vector<Tensor> u = x->unbind(d), v = other->unbind(d);
    const auto across = [&](int i, int k) -> Tensor { return u[i] * v[k] - u[k] * v[i]; };
    return detail::in_layout(stack({across(1, 2), across(2, 0), across(0, 1)}, d), layout, dtype);
  });
}

}  // namespace sinter
