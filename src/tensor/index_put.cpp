// Python's `x[items] = values`, in place and into a new tensor.
#include <sinter/scatter.hpp>

#include "rules/broadcast.hpp"
#include "rules/formats.hpp"
#include "rules/promotion.hpp"
#include "support/check.hpp"
#include "tensor/compose.hpp"
#include "tensor/fills.hpp"
#include "tensor/library_call.hpp"
#include "tensor/lone.hpp"
#include "tensor/masked_view.hpp"
#include "tensor/updates.hpp"

namespace sinter {
namespace {

using detail::BasicIndexing;
using detail::Updates;
using Items = std::span<const TensorIndex>;

// One value under one mask. As in PyTorch, it may have any dtype.
bool is_masked_fill(const char* op, const BasicIndexing& indexing, const TensorOrScalar& given) {
  return detail::has_lone_mask(indexing) &&
         (given.is_number() || graph::layout_of(op, *given).numel == 1);
}

// Calls `use` with the one value that `given` holds, which then has no dimensions.
template <class Use>
auto with_lone(TensorOrScalar given, Use use) {
  return given.is_number() ? use(std::move(given)) : use(Tensor(std::move(given)).view({}));
}

// The mask as a Bool tensor that broadcasts to the view.
Tensor broadcasting_mask(const BasicIndexing& indexing) {
  const auto& [dim, index] = indexing.tensors[0];
  Tensor mask = index.to(DType::Bool);
  while (std::cmp_less(dim + mask.dim(), indexing.view.dim())) mask = mask.unsqueeze(-1);
  return mask;
}

Tensor values_to_put(const char* op, const BasicIndexing& indexing, TensorOrScalar given,
                     bool accumulate) {
  const DType dtype = indexing.view.dtype();
  if (!accumulate && is_masked_fill(op, indexing, given))
    return with_lone(std::move(given), [&](TensorOrScalar value) {
      return detail::fill_element(op, std::move(value), dtype);
    });
  if (given.is_number()) {
    (accumulate ? rules::check_magnitude : rules::check_fits)(op, given.number(), dtype);
    return graph::copy(std::move(given), make_layout(op, IntList()), dtype);
  }
  if (!indexing.tensors.empty()) detail::check_same_dtype(op, *given, dtype);
  if (!detail::is_lone(op, given) || accumulate) return Tensor(std::move(given));
  return Tensor(detail::Lone::stored(op, std::move(given), rules::widened_dtype(dtype)).operand());
}

Tensor fitted(const char* op, Tensor values, const IntList& sizes) {
  values = detail::without_leading_ones(std::move(values), sizes.size());
  SINTER_CHECK(rules::broadcasts_to(values.sizes(), sizes), ShapeError,
               "{}: values of sizes {} do not broadcast to the sizes {} that the indices select",
               op, values.sizes(), sizes);
  return values;
}

// The updates of the view.
Updates updates_for(const char* op, const BasicIndexing& indexing, TensorOrScalar given,
                    bool accumulate) {
  Tensor values = values_to_put(op, indexing, std::move(given), accumulate);
  const detail::Selection selection(op, indexing);
  values = fitted(op, std::move(values), selection.sizes).to(indexing.view.dtype());
  return {.op = op,
          .values = values.expand(selection.sizes),
          .coordinates = selection.coordinates(),
          .reduce = accumulate ? std::optional(Reduction::Sum) : std::nullopt,
          .wrap = true};
}

// A kernel fills in any order, and as it computes the mask, but it rewrites every element. A plain
// loop skips what is not selected, which is worth more if a flag stands for many bytes.
bool fills_in_a_kernel(const char* op, const BasicIndexing& indexing, const TensorOrScalar& given) {
  const Tensor& mask = indexing.tensors[0].index;
  return is_masked_fill(op, indexing, given) && mask.dim() == indexing.view.dim() &&
         !(mask.is_evaluated() && is_complex(indexing.view.dtype()));
}

void put_under_mask(const char* op, const BasicIndexing& indexing, TensorOrScalar given) {
  const Tensor& view = indexing.view;
  if (fills_in_a_kernel(op, indexing, given))
    return with_lone(std::move(given), [&](TensorOrScalar value) {
      detail::fill_where(op, view, broadcasting_mask(indexing), std::move(value));
    });
  Tensor values = values_to_put(op, indexing, std::move(given), false);
  const detail::LibraryCall call(op, {view, indexing.tensors[0].index, values});
  const detail::MaskedView masked(op, view, indexing.tensors[0]);
  masked.write(fitted(op, std::move(values), masked.sizes()));
}

void put_in_view(const char* op, const BasicIndexing& indexing, TensorOrScalar given,
                 bool accumulate) {
  const Tensor& view = indexing.view;
  Tensor values = detail::without_leading_ones(
      values_to_put(op, indexing, std::move(given), accumulate), view.dim());
  if (accumulate) values = view + values.to(view.dtype());
  graph::write(op, view, std::move(values));
}

void put(const Tensor& destination, Items items, TensorOrScalar given, bool accumulate) {
  const char* op = "index_put_";
  const BasicIndexing indexing = detail::apply_indices(op, destination, items);
  const graph::Composite composite;
  if (indexing.tensors.empty()) return put_in_view(op, indexing, std::move(given), accumulate);
  if (!accumulate && detail::has_lone_mask(indexing))
    return put_under_mask(op, indexing, std::move(given));
  detail::update(indexing.view, updates_for(op, indexing, std::move(given), accumulate));
}

// A node updates a whole tensor. To update a view, this finds each element's offset in the result.
Tensor updated_through_view(const Tensor& base, Items items, Updates updates,
                            const LayoutRef& layout) {
  const char* op = updates.op;
  const Tensor offsets = detail::apply_indices(op, graph::positions(layout), items).view;
  updates.coordinates = {{0, offsets.dim() == 0
                                 ? offsets
                                 : graph::lookup(op, offsets, updates.coordinates, true,
                                                 make_layout(op, updates.values.sizes()))}};
  const DType dtype = base.dtype();
  const LayoutRef flat = make_layout(op, layout->numel);
  const Tensor elements = graph::alias(graph::copy(base, layout, dtype), flat, 0, dtype);
  return graph::alias(detail::updated(elements, updates, flat), layout, 0, dtype);
}

Tensor with_put(TensorArg x, Items items, TensorOrScalar given, bool accumulate) {
  const char* op = "index_put";
  const LayoutRef layout = rules::layout_like(op, graph::layout_of(op, *x));
  return detail::compose([&] {
    const Tensor base(std::move(x));
    const BasicIndexing indexing = detail::apply_indices(op, base, items);
    const bool is_whole = base.dim() > 0 && indexing.view.sizes() == base.sizes() &&
                          indexing.view.strides() == base.strides();
    if (is_whole && !accumulate && is_masked_fill(op, indexing, given))
      return graph::copy(where(broadcasting_mask(indexing),
                               values_to_put(op, indexing, std::move(given), false), base),
                         layout, base.dtype());
    Updates updates = updates_for(op, indexing, std::move(given), accumulate);
    return is_whole ? detail::updated(base, updates, layout)
                    : updated_through_view(base, items, std::move(updates), layout);
  });
}

}  // namespace

Tensor index_put(TensorArg x, const std::vector<TensorIndex>& items, TensorOrScalar values,
                 bool accumulate) {
  return with_put(std::move(x), items, std::move(values), accumulate);
}

Tensor index_put(TensorArg x, std::initializer_list<TensorIndex> items, TensorOrScalar values,
                 bool accumulate) {
  return with_put(std::move(x), items, std::move(values), accumulate);
}

const Tensor& Tensor::index_put_(const std::vector<TensorIndex>& items, TensorOrScalar values,
                                 bool accumulate) const {
  put(*this, items, std::move(values), accumulate);
  return *this;
}

const Tensor& Tensor::index_put_(std::initializer_list<TensorIndex> items, TensorOrScalar values,
                                 bool accumulate) const {
  put(*this, items, std::move(values), accumulate);
  return *this;
}

}  // namespace sinter
