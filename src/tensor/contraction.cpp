#include "tensor/contraction.hpp"

#include <algorithm>
#include <sinter/factories.hpp>

#include "os/per_thread.hpp"
#include "rules/promotion.hpp"
#include "support/check.hpp"
#include "tensor/compose.hpp"

namespace sinter::detail {
namespace {

// The dtype of the sums. Narrow integers wrap to the same bits in a wider type.
DType summed_dtype(DType dtype) {
  if (!rules::is_integral(dtype)) return rules::widened_dtype(dtype);
  return element_size(dtype) == 8 ? DType::Int64 : DType::Int32;
}

// Whether an element of one factor meets several of the other.
bool reuses_elements(const Tensor& a, const Tensor& b) {
  return !std::ranges::equal(a.sizes(), b.sizes());
}

// A view may show its elements many times over, as windows do, and a conversion of it would store
// them as often. So the memory under it is converted.
Tensor converted(const char* op, const Tensor& x, DType dtype) {
  const LayoutRef view = keep_layout(op, x);
  const int64_t span = view->highest - view->lowest + 1;
  if (x.dtype() == dtype || view->numel <= span) return x.to(dtype);
  graph::ready_whole_storage(x);
  const Tensor memory =
      graph::alias(x, make_layout(op, span), x.storage_offset() + view->lowest, x.dtype());
  return graph::alias(memory.to(dtype), view, -view->lowest, dtype);
}

// The layout of a complex tensor's parts, which has two more dimensions of `last` sizes.
LayoutRef layout_of_parts(const char* op, const Layout& layout, const IntList& last) {
  IntList sizes = layout.sizes, strides;
  for (const int64_t stride : layout.strides) strides.push_back(2 * stride);
  for (const int64_t size : last) {
    sizes.push_back(size);
    strides.push_back(1);
  }
  return make_layout(op, sizes, strides);
}

Tensor parts_of(const char* op, const Tensor& z, const IntList& last, int64_t first = 0) {
  return graph::alias(z, layout_of_parts(op, graph::layout_of(op, z), last),
                      2 * z.storage_offset() + first, rules::real_dtype(z.dtype()));
}

// A matrix of 2 x 2 for each element, which multiplies a row of parts as the element would.
Tensor rotations_of(const char* op, const Tensor& z) {
  struct Pattern {
    Tensor diagonal = tensor(std::vector{true, false, false, true}).view({2, 2});
    Tensor signs = tensor(std::vector<int8_t>{0, 1, -1, 0}).view({2, 2});
  };
  const Pattern& pattern = os::PerThread<Pattern>::mine();
  const Tensor re = parts_of(op, z, {1, 1}), im = parts_of(op, z, {1, 1}, 1);
  IntList sizes = z.sizes();
  for (int added = 0; added < 2; ++added) sizes.push_back(2);
  return graph::copy(where(pattern.diagonal, re, im * pattern.signs), make_layout(op, sizes),
                     re.dtype());
}

// The smaller factor becomes real matrices.
Tensor contract_complex(const char* op, Tensor a, Tensor b, uint64_t dims, const LayoutRef& layout,
                        MatmulMode mode) {
  if (a.numel() < b.numel()) std::swap(a, b);
  const Tensor pairs = parts_of(op, a, {2, 1}), rotations = rotations_of(op, b);
  const Tensor parts = contract(op, pairs, rotations, dims | uint64_t{1} << layout->rank(),
                                layout_of_parts(op, *layout, {1, 2}), mode)
                           .squeeze(-2);
  return graph::copy(complex(parts.select(-1, 0), parts.select(-1, 1)), layout, a.dtype());
}

}  // namespace

DType dtype_of_factors(const char* op, const TensorLike& a, const TensorLike& b) {
  const DType dtype = a.dtype();
  SINTER_CHECK(dtype == b.dtype(), TypeError,
               "{}: the factors are {} and {}; convert them to one dtype with to()", op, dtype,
               b.dtype());
  SINTER_CHECK(dtype != DType::Bool, TypeError,
               "{}: does not take Bool; convert with to(DType::Int32)", op);
  return dtype;
}

Tensor sum_of_products(TensorArg a, TensorArg b, uint64_t dims) {
  const DType wide = rules::widened_dtype(Metadata::dtype(*a));
  const auto widened = [&](TensorArg x) {
    return Metadata::dtype(*x) == wide ? Tensor(std::move(x)) : Tensor(std::move(x)).to(wide);
  };
  const Tensor products = [&]() -> Tensor {
    const Tensor left = widened(std::move(a)), right = widened(std::move(b));
    return left * right;
  }();
  return graph::reduce(products, kernel::Combine::Sum, dims);
}

Tensor contract(const char* op, Tensor a, Tensor b, uint64_t dims, LayoutRef layout,
                MatmulMode mode) {
  const DType wide = rules::widened_dtype(a.dtype()), summed = summed_dtype(a.dtype());
  if (!reuses_elements(a, b)) {
    const Tensor sums = sum_of_products(std::move(a), std::move(b), dims);
    return layout->contiguous ? sums : graph::copy(sums, std::move(layout), wide);
  }
  if (is_complex(wide)) return contract_complex(op, std::move(a), std::move(b), dims, layout, mode);
  return graph::contract(op, converted(op, a, summed), converted(op, b, summed), dims,
                         std::move(layout), mode == MatmulMode::Fastest)
      .to(wide);
}

}  // namespace sinter::detail
