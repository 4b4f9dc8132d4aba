// Distances between all pairs of points.
#include <sinter/products.hpp>
#include <sinter/reductions.hpp>

#include "rules/broadcast.hpp"
#include "tensor/inner_products.hpp"
#include "tensor/reduction.hpp"

namespace sinter {

// The differences are taken first. `|a|^2 + |b|^2 - 2 a.b` would be a matrix product, but loses all
// the digits of points that are close.
Tensor cdist(TensorArg x, TensorArg other, double p) {
  const char* op = "cdist";
  const IntList &a = graph::layout_of(op, *x).sizes, &b = graph::layout_of(op, *other).sizes;
  SINTER_CHECK(a.size() >= 2 && b.size() >= 2 && a.back() == b.back(), ShapeError,
               "{}: the sizes are {} and {}; they must be [..., points, coordinates], with as many "
               "coordinates",
               op, a, b);
  const DType dtype = x->dtype();
  SINTER_CHECK(is_floating_point(dtype) && other->dtype() == dtype, TypeError,
               "{}: the points are {} and {}; convert them to one floating dtype with to()", op,
               dtype, other->dtype());
  SINTER_CHECK(p >= 0, ValueError, "{}: the order is {}; it must be 0 or more", op, p);
  IntList sizes =
      rules::broadcast_sizes(op, detail::leading_sizes(*x, 2), detail::leading_sizes(*other, 2));
  sizes.push_back(x->size(-2));
  sizes.push_back(other->size(-2));
  const LayoutRef layout = make_layout(op, sizes);
  if (a.back() == 0) return graph::with_fault_of(graph::copy(0, layout, dtype), {x, other});
  return detail::compose([&] {
    const Tensor differences = detail::widened(std::move(x)).unsqueeze(-2) -
                               detail::widened(std::move(other)).unsqueeze(-3);
    // `norm` would square in Float64, at half the speed, for a range that PyTorch's lacks too.
    Tensor lengths = p == 2 ? Tensor(sqrt(sum(square(differences), -1))) : norm(differences, p, -1);
    return detail::reshape_result(op, std::move(lengths), sizes, dtype);
  });
}

}  // namespace sinter
