// The views that regroup elements, and the copies that do so when no view can.
#include <algorithm>
#include <sinter/factories.hpp>

#include "graph/graph.hpp"
#include "rules/dims.hpp"
#include "rules/formats.hpp"
#include "tensor/geometry.hpp"

namespace sinter {
namespace {

// `wanted`, with a -1 replaced by the size that keeps the number of elements.
IntList infer_sizes(const char* op, const IntList& wanted, const Layout& source) {
  IntList sizes = wanted;
  int64_t* const open = std::ranges::find(sizes, -1);
  if (open != sizes.end()) *open = 1;
  SINTER_CHECK(std::ranges::all_of(sizes, [](int64_t size) { return size >= 0; }), ShapeError,
               "{}: in sizes {}, only one can be negative, and that one must be -1", op, wanted);
  const int64_t given = make_layout(op, sizes)->numel;
  if (open != sizes.end()) {
    SINTER_CHECK(given > 0 || source.numel > 0, ShapeError,
                 "{}: in sizes {}, the -1 could be any size; spell it out", op, wanted);
    *open = given == 0 ? 0 : source.numel / given;
  }
  SINTER_CHECK(given * (open == sizes.end() ? 1 : *open) == source.numel, ShapeError,
               "{}: sizes {} cannot hold exactly the {} elements of sizes {}", op, wanted,
               source.numel, source.sizes);
  return sizes;
}

// Splits the source into runs of dimensions that step evenly through memory, and deals the new
// sizes out to those from the back. There is no layout if a size would straddle two runs.
LayoutRef regrouped(const char* op, const Layout& source, const IntList& sizes) {
  if (source.numel == 0 && sizes == source.sizes) return LayoutRef(&source);
  if (source.numel == 0 || source.rank() == 0) return make_layout(op, sizes);
  IntList strides = sizes;
  size_t placed = sizes.size();
  for (size_t dim = source.rank(); dim > 0;) {
    const int64_t step = source.strides[--dim];
    int64_t run = source.sizes[dim], dealt = 1;
    while (dim > 0 && (source.sizes[dim - 1] == 1 || source.strides[dim - 1] == run * step))
      run *= source.sizes[--dim];
    while (placed > 0 && (dealt < run || sizes[placed - 1] == 1)) {
      strides[--placed] = dealt * step;
      dealt *= sizes[placed];
    }
    if (dealt != run) return {};
  }
  return make_layout(op, sizes, strides);
}

View with_layout(const TensorLike& source, LayoutRef layout) {
  return View(
      graph::alias(Tensor(source), std::move(layout), source.storage_offset(), source.dtype()));
}

View reshaped(const char* op, const TensorLike& source, const IntList& sizes) {
  if (LayoutRef layout = regrouped(op, graph::layout_of(op, source), sizes))
    return with_layout(source, std::move(layout));
  const Tensor copy = graph::copy(source, make_layout(op, source.sizes()), source.dtype());
  return {with_layout(copy, make_layout(op, sizes)), detail::Copied{}};
}

IntList order_of(const ViewSpec& spec, const IntList& sizes, const Layout& source) {
  if (!spec.dim_order.empty()) {
    SINTER_CHECK(std::ranges::is_permutation(spec.dim_order, rules::row_major_order(sizes.size())),
                 ShapeError,
                 "make_view: dim_order {} must name each dimension of the sizes {} once",
                 IntList(spec.dim_order), sizes);
    return spec.dim_order;
  }
  if (spec.strides.empty())
    return sizes.size() == source.rank() ? rules::dim_order(source)
                                         : rules::row_major_order(sizes.size());
  // An empty dimension has the stride of the one outside it.
  const auto weight = [&](size_t dim) { return std::pair(spec.strides[dim], sizes[dim] != 0); };
  return rules::sort_dims(sizes.size(), [&](size_t inner, size_t outer) {
    return weight(inner) > weight(outer) ? 1 : -1;
  });
}

}  // namespace

View TensorLike::view(const IntList& sizes) const {
  const Layout& source = graph::layout_of("view", *this);
  LayoutRef layout = regrouped("view", source, infer_sizes("view", sizes, source));
  SINTER_CHECK(layout, ShapeError,
               "view: sizes {} with strides {} cannot be viewed as {}; use reshape(), which copies",
               source.sizes, source.strides, sizes);
  return with_layout(*this, std::move(layout));
}

View TensorLike::reshape(const IntList& sizes) const {
  return reshaped("reshape", *this,
                  infer_sizes("reshape", sizes, graph::layout_of("reshape", *this)));
}

View TensorLike::flatten(int64_t first, int64_t last) const {
  const Layout& source = graph::layout_of("flatten", *this);
  const size_t from = rules::wrap_dim("flatten", first, source.rank());
  const size_t to = rules::wrap_dim("flatten", last, source.rank());
  SINTER_CHECK(from <= to, ValueError, "flatten: dimension {} comes after dimension {}; swap them",
               first, last);
  if (source.rank() == 0) return reshaped("flatten", *this, 1);
  if (from == to) return View(Tensor(*this));
  IntList sizes = source.sizes;
  for (size_t dim = to; dim > from; --dim) {
    sizes[from] *= sizes[dim];
    sizes.erase(dim);
  }
  return reshaped("flatten", *this, sizes);
}

View make_view(TensorArg source, const ViewSpec& spec) {
  const Layout& old = graph::layout_of("make_view", *source);
  if (spec.sizes.empty() && spec.dim_order.empty() && spec.strides.empty())
    return View(Tensor(std::move(source)));
  SINTER_CHECK(old.dense, ShapeError,
               "make_view: the source, of sizes {} and strides {}, is not dense and so takes no "
               "overrides; call contiguous() first",
               old.sizes, old.strides);
  const IntList sizes = spec.sizes.empty() ? old.sizes : IntList(spec.sizes), given = spec.strides;
  const int64_t wanted = make_layout("make_view", sizes)->numel;
  SINTER_CHECK(wanted <= old.numel, ShapeError,
               "make_view: sizes {} need {} elements but the source {} has {}; to repeat elements, "
               "use expand()",
               sizes, wanted, old.sizes, old.numel);
  SINTER_CHECK(given.empty() || given.size() == sizes.size(), ShapeError,
               "make_view: sizes {} and strides {} differ in length", sizes, given);
  const IntList order = order_of(spec, sizes, old);
  const IntList dense = rules::dense_strides(sizes, order, rules::EmptyDims::CountAsOne);
  for (size_t dim = 0; dim < given.size(); ++dim)
    SINTER_CHECK(
        given[dim] == dense[dim] || sizes[dim] == 1, ShapeError,
        "make_view: strides {} are not the dense {} of sizes {} in the order {}; for other "
        "strides, use as_strided()",
        given, dense, sizes, order);
  View view = with_layout(*source, make_layout("make_view", sizes, dense));
  graph::note_view_of_memory(view);
  return view;
}

}  // namespace sinter
