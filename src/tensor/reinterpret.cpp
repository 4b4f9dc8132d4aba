// Views of a tensor's bytes as elements of another dtype.
#include <sinter/structure.hpp>

#include "graph/graph.hpp"
#include "graph/recurrence.hpp"
#include "rules/promotion.hpp"
#include "tensor/geometry.hpp"

namespace sinter {
namespace {

using detail::Geometry;

// From elements of `from` bytes to those of `to`, which changes the length of the last dimension.
void resize_elements(Geometry& view, int64_t from, int64_t to) {
  if (from == to) return;
  const int64_t ratio = std::max(from, to) / std::min(from, to);
  SINTER_CHECK(view.rank() > 0 && view.strides.back() == 1, ShapeError,
               "{}: elements of another size need a last dimension of stride 1, but sizes {} have "
               "strides {}; use contiguous() first",
               view.op, view.sizes, view.strides);
  const auto change = [&](int64_t& number) {
    SINTER_CHECK(
        from > to || number % ratio == 0, ShapeError,
        "{}: {} elements make one, so the last size, the other strides and the offset must "
        "be multiples of that, which {} is not; use clone() or pad() first",
        view.op, ratio, number);
    number = from > to ? detail::scaled(view.op, number, ratio) : number / ratio;
  };
  change(view.sizes.back());
  change(view.offset);
  for (size_t dim = 0; dim + 1 < view.rank(); ++dim) change(view.strides[dim]);
}

// A kernel can read a pending tensor only as its own dtype, or as that of its parts.
View reinterpreted(const TensorLike& x, const Geometry& view, DType dtype) {
  const Tensor base{TensorArg(x)};
  graph::need_values_of(base);
  const auto address = reinterpret_cast<uintptr_t>(base.data<void>());
  SINTER_CHECK(address % element_size(rules::real_dtype(dtype)) == 0, ValueError,
               "{}: the memory is not aligned for {}; use clone() first", view.op, dtype);
  return View(graph::alias(base, view.layout(), view.offset, dtype));
}

}  // namespace

View TensorLike::view(DTypeArg given) const {
  Geometry result("view", *this);
  resize_elements(result, element_size(), sinter::element_size(given.dtype));
  if (given.dtype == dtype_ || given.dtype == rules::real_dtype(dtype_))
    return result.view(given.dtype);
  return reinterpreted(*this, result, given.dtype);
}

View view_as_real(TensorArg x) {
  Geometry result("view_as_real", *x);
  SINTER_CHECK(is_complex(x->dtype()), TypeError,
               "view_as_real: the tensor is {} and has no parts; make it complex with to()",
               x->dtype());
  result.insert_dim(result.rank());
  resize_elements(result, 2, 1);
  return result.view(rules::real_dtype(x->dtype()));
}

View view_as_complex(TensorArg x) {
  Geometry result("view_as_complex", *x);
  SINTER_CHECK(x->dtype() == DType::Float32 || x->dtype() == DType::Float64, TypeError,
               "view_as_complex: the parts are {}; convert them to Float32 or Float64 with to()",
               x->dtype());
  SINTER_CHECK(
      result.rank() > 0 && result.sizes.back() == 2, ShapeError,
      "view_as_complex: the last of the sizes {} must be 2; to join two tensors, use complex()",
      result.sizes);
  resize_elements(result, 1, 2);
  result.erase_dim(result.rank() - 1);
  return reinterpreted(*x, result, rules::complex_dtype(x->dtype()));
}

}  // namespace sinter
