#include "fuse/alignment.hpp"

namespace sinter::fuse {
namespace {

using loops::axis_bit;
using problem::Kind;
using problem::Shape;
using problem::Shaped;
using problem::Size;

// Whether the view's other dimensions and its offset never carry into a digit of `unit` elements,
// which `dim` counts through.
bool is_undisturbed(const Shaped::Read& read, int64_t dim, Size unit) {
  const Shape& view = *read.layout;
  const Size span = unit * view.sizes[dim];
  Size lowest = read.offset % span, highest = lowest;
  for (const int64_t d : view.innermost_first)
    if (const Size stride = view.strides[d]; d != dim && stride % span != 0)
      (stride < 0 ? lowest : highest) += stride * (view.sizes[d] - 1);
  return lowest >= 0 && highest < unit;
}

// The dimension of the base that `dim` of the view goes through by itself, or -1.
int followed_dim(const Shaped::Read& read, const Shaped::Node& base, int64_t dim) {
  const Shape &view = *read.layout, &whole = *base.layout;
  const int parts = read.dtype == base.recipe.dtype ? 1 : 2;
  if (parts == 1 && view.sizes == whole.sizes && view.strides == whole.strides)
    return static_cast<int>(dim);
  for (const int64_t k : whole.innermost_first)
    if (const Size unit = whole.strides[k] * parts;
        view.strides[dim] == unit && view.sizes[dim] == whole.sizes[k])
      return is_undisturbed(read, dim, unit) ? static_cast<int>(k) : -1;
  return -1;
}

// The reader's dimension for one of the view, or -1 if the reader sums over it.
int own_dim(const Shaped::Node& reader, const Shape& view, int dim) {
  const Kind kind = reader.recipe.kind;
  if (kind == Kind::Stacked) return dim + (dim >= reader.recipe.dim);
  if ((kind == Kind::Reduce || kind == Kind::Contract) && loops::has(reader.recipe.dims, dim))
    return -1;
  return dim + static_cast<int>(reader.layout->rank() - view.rank());
}

}  // namespace

Alignment alignment_of(const Shaped& problem, int reader, const Shaped::Read& read, int wanted) {
  const Shaped::Node &own = problem.nodes[reader], &base = problem.nodes[read.node];
  Alignment found;
  if (own.recipe.kind == Kind::Concatenate) found.crossing = axis_bit(own.recipe.dim);
  for (const int64_t k : base.layout->innermost_first) found.mixed |= axis_bit(static_cast<int>(k));
  for (const int64_t d : read.layout->innermost_first) {
    if (read.layout->strides[d] == 0) continue;
    const int dim = own_dim(own, *read.layout, static_cast<int>(d)),
              k = followed_dim(read, base, d);
    if (dim < 0) {
      if (k >= 0 && k == wanted) found.reduced_from = static_cast<int>(d);
    } else if (k < 0 || loops::has(found.crossing, dim)) {
      found.crossing |= axis_bit(dim);
    } else {
      found.pairs.push_back({dim, k});
      found.mixed &= ~axis_bit(k);
    }
  }
  return found;
}

}  // namespace sinter::fuse
