// Writing through index tensors. All that can fail is done before the first element is written, and
// an element that is named twice is written in the indices' order.
#include <algorithm>
#include <optional>

#include "rules/broadcast.hpp"
#include "rules/dims.hpp"
#include "rules/overlap.hpp"
#include "rules/promotion.hpp"
#include "runtime/allocator.hpp"
#include "runtime/float_mode.hpp"
#include "tensor/compose.hpp"
#include "tensor/index_tensors.hpp"
#include "tensor/library_call.hpp"
#include "tensor/lone.hpp"
#include "tensor/movers.hpp"

namespace sinter {
namespace {

using detail::Axis;
using detail::Mover;
using detail::Runs;

// The slices' dimensions, outermost first, merged where both sides allow it.
std::vector<Axis> slice_axes(const Tensor& destination, const IntList& dims, const Tensor& source) {
  std::vector<Axis> axes, merged;
  for (size_t i = 0; i < dims.size(); ++i)
    axes.push_back({destination.size(dims[i]), destination.stride(dims[i]),
                    source.stride(static_cast<int64_t>(i + 1))});
  while (!axes.empty()) {
    const auto outermost = std::ranges::max_element(axes, {}, &Axis::to);
    const Axis axis = *outermost;
    axes.erase(outermost);
    if (axis.size == 1) continue;
    if (!merged.empty() && merged.back().to == axis.size * axis.to &&
        merged.back().from == axis.size * axis.from)
      merged.back() = {merged.back().size * axis.size, axis.to, axis.from};
    else
      merged.push_back(axis);
  }
  return merged;
}

struct Transfer {
  Mover mover;
  Runs runs;
  int64_t to_size, from_size;  // of an element

  void along(std::span<const Axis> axes, char* to, const char* from) const {
    if (axes.empty()) return mover(runs, to, from);
    for (int64_t i = 0; i < axes[0].size; ++i)
      along(axes.subspan(1), to + i * axes[0].to * to_size, from + i * axes[0].from * from_size);
  }
};

rules::Region region_of(const char* op, const Tensor& t) {
  return {reinterpret_cast<intptr_t>(t.data<void>()), t.element_size(), &graph::layout_of(op, t)};
}

// Throws if one is out of range. Returns whether any counts from the end.
bool check_places(const char* op, std::span<const int64_t> places, int64_t dim, int64_t size,
                  bool wrap) {
  const int64_t lowest = wrap ? -size : 0;
  int64_t signs = 0;
  for (const int64_t place : places) {
    SINTER_CHECK(place >= lowest && place < size, IndexError,
                 "{}: index {} is out of range for dimension {}, whose size is {}", op, place, dim,
                 size);
    signs |= place;
  }
  return signs < 0;
}

// Where in the destination each slice that the indices name starts, in units of `stride`.
class Starts {
 public:
  Starts(const char* op, const Tensor& destination, const detail::Selection& selection, bool wrap) {
    const Layout& layout = graph::layout_of(op, destination);
    for (const auto& [dim, index] : selection.indices) {
      const int64_t size = layout.sizes[dim];
      index_ = detail::row_major(op, index, DType::Int64);
      places = std::span(index_.data<int64_t>(), index_.numel());
      stride = layout.strides[dim];
      if (!check_places(op, places, selection.source_dims[dim], size, wrap) &&
          selection.indices.size() == 1 &&
          !rules::may_overlap(region_of(op, index_), region_of(op, destination)))
        return;
      offsets_.resize(places.size());
      for (size_t i = 0; i < places.size(); ++i)
        offsets_[i] += (places[i] < 0 ? places[i] + size : places[i]) * stride;
    }
    places = offsets_;
    stride = 1;
  }

  std::span<const int64_t> places;
  int64_t stride = 1;

 private:
  Tensor index_;  // a lone index serves as it is
  runtime::PooledVector<int64_t> offsets_;
};

// `values` with one dimension for all the indices, and then those of a slice.
Tensor by_slice(const Tensor& values, const detail::Selection& selection, int64_t count) {
  IntList order, sizes = {count};
  for (size_t i = 0; i < selection.index_sizes.size(); ++i)
    order.push_back(static_cast<int64_t>(selection.place + i));
  for (size_t i = 0; i < selection.whole_dims.size(); ++i) {
    order.push_back(static_cast<int64_t>(selection.result_dim(i)));
    sizes.push_back(selection.sizes[selection.result_dim(i)]);
  }
  return values.expand(selection.sizes).permute(order).reshape(sizes);
}

// `values` broadcast to the selection's sizes. They have the destination's dtype, unless they are
// the Float32 terms of a sum in a half type.
void scatter(const char* op, const Tensor& destination, const detail::Selection& selection,
             Tensor values, bool wrap, Mover mover) {
  const Layout& layout = graph::layout_of(op, destination);
  SINTER_CHECK(graph::is_writable(destination), ValueError,
               "{}: the tensor borrows const memory; write to a clone() of it", op);
  SINTER_CHECK(!rules::overlaps_itself(layout), ValueError,
               "{}: elements of the destination (sizes {}, strides {}) share memory; write to a "
               "clone() of it",
               op, layout.sizes, layout.strides);
  const detail::LibraryCall call(op, {destination, values});
  const Starts starts(op, destination, selection, wrap);
  if (starts.places.empty() || layout.numel == 0) return graph::throw_fault_of(values);

  if (rules::may_overlap(region_of(op, values), region_of(op, destination)))
    values = values.clone().eval();
  const Tensor source = by_slice(values, selection, std::ssize(starts.places));
  std::vector<Axis> axes = slice_axes(destination, selection.whole_dims, source);
  Transfer transfer{mover,
                    {starts.places, starts.stride, source.stride(0), {}},
                    destination.element_size(),
                    source.element_size()};
  // The loop over the indices is the innermost one only if they move along the finest stride.
  const bool slices_are_finer =
      !axes.empty() && std::ranges::all_of(selection.indices, [&](const auto& placed) {
        return layout.sizes[placed.dim] == 1 || layout.strides[placed.dim] > axes.back().to;
      });
  if (slices_are_finer) {
    transfer.runs.run = axes.back();
    axes.pop_back();
  }
  std::optional<detail::Totals> totals;
  if (source.dtype() != destination.dtype())
    transfer.runs.totals = &totals.emplace(starts.places, transfer.runs.run.size);
  const auto* from = static_cast<const char*>(source.data<void>());
  const runtime::StandardFloatMode mode;
  destination.write<void>([&](void* to) { transfer.along(axes, static_cast<char*>(to), from); });
}

void check_same_dtype(const char* op, const TensorLike& values, DType dtype) {
  graph::layout_of(op, values);
  SINTER_CHECK(values.dtype() == dtype, TypeError,
               "{}: the values are {} but the destination is {}; convert them with to()", op,
               values.dtype(), dtype);
}

// One value under one mask needs no indices. As in PyTorch, it may then have any dtype.
bool is_masked_fill(const detail::BasicIndexing& indexing, const TensorOrScalar& given) {
  return indexing.tensors.size() == 1 && detail::is_mask(indexing.tensors[0].index) &&
         (given.is_number() || graph::layout_of("index_put_", *given).numel == 1);
}

void fill_masked(const Tensor& view, const detail::PlacedIndex& placed, TensorOrScalar given) {
  const char* op = "index_put_";
  Tensor element;
  if (!given.is_number()) {
    element = Tensor(std::move(given)).view({});
    given = element;
  }
  auto lone = detail::Lone::stored(op, std::move(given), view.dtype());
  Tensor value = graph::copy(std::move(lone).operand(), make_layout(op, IntList()), view.dtype());
  Tensor mask = placed.index.to(DType::Bool);
  while (std::cmp_less(placed.dim + mask.dim(), view.dim())) mask = mask.unsqueeze(-1);
  graph::write(op, view, where(std::move(mask), std::move(value), view));
}

Tensor values_to_put(const char* op, TensorOrScalar given, DType dtype, bool accumulate) {
  if (given.is_number()) {
    (accumulate ? rules::check_magnitude : rules::check_fits)(op, given.number(), dtype);
    return graph::copy(std::move(given), make_layout(op, IntList()), dtype);
  }
  if (accumulate || !detail::is_lone(op, given)) return Tensor(std::move(given));
  return Tensor(detail::Lone::stored(op, std::move(given), rules::widened_dtype(dtype)).operand());
}

void put(const Tensor& destination, std::span<const TensorIndex> items, TensorOrScalar given,
         bool accumulate) {
  const char* op = "index_put_";
  const detail::BasicIndexing indexing = detail::apply_indices(op, destination, items);
  const Tensor& view = indexing.view;
  const DType dtype = view.dtype();
  const graph::Composite composite;
  if (!accumulate && is_masked_fill(indexing, given))
    return fill_masked(view, indexing.tensors[0], std::move(given));
  if (!given.is_number() && !indexing.tensors.empty()) check_same_dtype(op, *given, dtype);

  Tensor values = values_to_put(op, std::move(given), dtype, accumulate);
  if (indexing.tensors.empty()) {
    values = without_leading_ones(std::move(values), view.dim());
    if (accumulate) values = view + values.to(dtype);
    return graph::write(op, view, std::move(values));
  }
  const detail::Selection selection(op, indexing);
  values = without_leading_ones(std::move(values), selection.sizes.size());
  SINTER_CHECK(rules::broadcasts_to(values.sizes(), selection.sizes), ShapeError,
               "{}: values of sizes {} do not broadcast to the sizes {} that the indices select",
               op, values.sizes(), selection.sizes);
  if (accumulate) values = values.to(rules::widened_dtype(dtype));
  scatter(op, view, selection, std::move(values), true,
          accumulate ? detail::adder(dtype) : detail::copier(dtype));
}

}  // namespace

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

const Tensor& Tensor::index_add_(int64_t dim, TensorArg index, TensorArg source,
                                 Scalar alpha) const {
  const char* op = "index_add_";
  IntList expected = graph::layout_of(op, *this).sizes;
  const size_t along = rules::wrap_dim(op, dim, expected.size());
  SINTER_CHECK(graph::layout_of(op, *index).rank() <= 1, ShapeError,
               "{}: the index must be a vector, but has sizes {}", op, index->sizes());
  detail::check_index_dtype(op, *index);
  check_same_dtype(op, *source, dtype());
  if (!expected.empty()) expected[along] = index->numel();
  SINTER_CHECK(source->sizes() == expected && (!expected.empty() || index->numel() == 1),
               ShapeError,
               "{}: with {} indices along dimension {} of {}, the source needs sizes {}, not {}",
               op, index->numel(), along, sizes(), expected, source->sizes());
  rules::check_magnitude(op, alpha, dtype());

  const graph::Composite composite;
  Tensor values = Tensor(std::move(source)).to(rules::widened_dtype(dtype()));
  if (alpha.real() != 1 || alpha.imag() != 0)
    values = values * graph::copy(alpha, make_layout(op, IntList()), dtype());
  std::vector<TensorIndex> items(along, All);
  items.emplace_back(Tensor(std::move(index)).view(-1));
  const detail::BasicIndexing indexing =
      detail::apply_basic_indices(op, expected.empty() ? unsqueeze(0) : *this, items);
  scatter(op, indexing.view, {op, indexing}, std::move(values), false, detail::adder(dtype()));
  return *this;
}

}  // namespace sinter
