#include "tensor/updates.hpp"

#include <algorithm>
#include <sinter/factories.hpp>
#include <sinter/sorting.hpp>

#include "fuse/recording.hpp"
#include "rules/formats.hpp"
#include "rules/promotion.hpp"
#include "runtime/float_mode.hpp"
#include "support/check.hpp"
#include "support/tuning.hpp"
#include "tensor/compose.hpp"
#include "tensor/library_call.hpp"
#include "tensor/shared_scatter.hpp"

namespace sinter::detail {
namespace {

using kernel::Combine;

Combine combine_for(std::optional<Reduction> reduce, DType dtype) {
  if (!reduce) return Combine::Replace;
  switch (*reduce) {
    case Reduction::Prod: return dtype == DType::Bool ? Combine::Min : Combine::Product;
    case Reduction::Amax: return Combine::Max;
    case Reduction::Amin: return Combine::Min;
    default: return dtype == DType::Bool ? Combine::Max : Combine::Sum;
  }
}

bool is_complex_product(const Updates& updates) {
  return updates.reduce == Reduction::Prod && is_complex(updates.values.dtype());
}

bool is_one_node(const Updates& updates, DType dtype) {
  return !updates.reduce || (updates.include_self && updates.reduce != Reduction::Mean &&
                             !rules::is_half(dtype) && !is_complex_product(updates));
}

// Whether there is anything to write.
bool has_values(const Tensor& base, const Updates& updates) {
  if (updates.values.numel() == 0) return false;
  for (size_t dim = 0; dim < updates.coordinates.size(); ++dim)
    check_indexable(updates.op, base.size(static_cast<int64_t>(dim)), updates.coordinates[dim].dim);
  return true;
}

// For each value, the element of `base` that it goes to.
Tensor targets_in(const Tensor& base, const Updates& updates) {
  return graph::lookup(updates.op, base, updates.coordinates, updates.wrap,
                       make_layout(updates.op, updates.values.sizes()));
}

Tensor node(const Tensor& base, const Updates& updates, Tensor values, Combine combine,
            LayoutRef layout) {
  const graph::Updates plain{std::move(values), updates.coordinates, combine, updates.wrap};
  if (is_worth_sharing(base, plain)) return scatter_in_parts(updates.op, base, plain);
  return graph::scatter(updates.op, base, plain, std::move(layout));
}

Tensor for_each_value(const Updates& updates, int64_t number, DType dtype) {
  return scalar_tensor(number, dtype).expand(updates.values.sizes());
}

// Not by std::complex, which hands a NaN to the compiler's own library, whose answers differ.
template <class Part>
void multiply_into(Part* parts, std::span<const int64_t> places, const Part* factor) {
  for (const int64_t place : places) {
    Part* const z = parts + 2 * place;
    const Part real = z[0] * factor[0] - z[1] * factor[1];
    z[1] = z[0] * factor[1] + z[1] * factor[0];
    z[0] = real;
    factor += 2;
  }
}

// A kernel combines each part of a complex number on its own, so this is a plain loop.
Tensor complex_product(const Tensor& base, const Updates& updates, const LayoutRef& layout) {
  const DType dtype = base.dtype();
  const Tensor factors = row_major(updates.op, updates.values, dtype);
  const Tensor offsets = targets_in(graph::positions(layout), updates);
  const LibraryCall call(updates.op, {base, offsets, factors});
  const Tensor result = graph::allocate(updates.op, layout, dtype);
  graph::write(updates.op, result, base);
  const std::span places = offsets.span<const int64_t>();
  const void* from = factors.data<void>();
  const runtime::StandardFloatMode mode;
  return result.write<void>([&](void* to) {
    if (dtype == DType::Complex64)
      multiply_into(static_cast<float*>(to), places, static_cast<const float*>(from));
    else
      multiply_into(static_cast<double*>(to), places, static_cast<const double*>(from));
  });
}

// `base` with a start that changes nothing in each element that the updates name. An extreme may
// start from any of its own values.
Tensor without_self(const Tensor& base, const Updates& updates, const LayoutRef& layout) {
  const bool is_extreme = updates.reduce == Reduction::Amax || updates.reduce == Reduction::Amin;
  return node(base, updates,
              is_extreme ? updates.values
                         : for_each_value(updates, updates.reduce == Reduction::Prod, base.dtype()),
              Combine::Replace, layout);
}

// As in PyTorch, the terms are counted in their own dtype, and integers round down.
Tensor mean_of(const Tensor& sums, const Updates& updates, const LayoutRef& layout) {
  const DType dtype = rules::real_dtype(sums.dtype());
  const Tensor counts = node(full(layout->sizes, updates.include_self, dtype), updates,
                             for_each_value(updates, 1, dtype), Combine::Sum, layout);
  const Tensor divisors = where(counts == 0, 1, counts);
  if (rules::is_integral(dtype)) return floor_divide(sums, divisors);
  return sums / divisors;
}

Tensor reduced(Tensor base, Updates updates, const LayoutRef& layout) {
  const DType dtype = rules::widened_dtype(base.dtype());
  base = base.to(dtype);
  updates.values = updates.values.to(dtype);
  if (!updates.include_self) base = without_self(base, updates, layout);
  if (is_complex_product(updates)) return complex_product(base, updates, layout);
  const Tensor totals =
      node(base, updates, updates.values, combine_for(updates.reduce, dtype), layout);
  return updates.reduce == Reduction::Mean ? mean_of(totals, updates, layout) : totals;
}

// The updates as a list of slices. A slice spans the dimensions along which no index changes.
class Slices {
 public:
  Slices(const Tensor& destination, const Updates& updates)
      : updates_(updates), base_sizes_(destination.sizes()), list_sizes_(updates.values.sizes()) {
    for (size_t dim = 0; dim < base_sizes_.size(); ++dim) {
      const graph::Coordinate& coordinate = updates.coordinates[dim];
      if (coordinate.index.defined() || has_changing_index(coordinate.dim)) continue;
      slice_.push_back(coordinate);
      base_sizes_[dim] = list_sizes_[coordinate.dim] = 1;
    }
  }

  int64_t count() const { return make_layout(updates_.op, list_sizes_)->numel; }

  /// The same updates for a small base, in which slices meet if they do in the destination.
  Updates compacted() const {
    const char* op = updates_.op;
    const Tensor places =
        graph::lookup(op, graph::positions(make_layout(op, base_sizes_)), updates_.coordinates,
                      updates_.wrap, make_layout(op, list_sizes_))
            .eval();
    Updates compact = updates_;
    compact.coordinates = {{0, searchsorted(sort(places.view(-1)).values, places)}};
    compact.coordinates.insert(compact.coordinates.end(), slice_.begin(), slice_.end());
    compact.wrap = false;
    return compact;
  }

  LayoutRef compact_layout() const {
    IntList sizes = {count()};
    for (const graph::Coordinate& coordinate : slice_)
      sizes.push_back(updates_.values.size(static_cast<int64_t>(coordinate.dim)));
    return make_layout(updates_.op, sizes);
  }

 private:
  bool has_changing_index(size_t dim) const {
    const int64_t from_end = static_cast<int64_t>(dim) - updates_.values.dim();
    return std::ranges::any_of(updates_.coordinates, [&](const graph::Coordinate& coordinate) {
      const Tensor& index = coordinate.index;
      return index.defined() && index.dim() >= -from_end && index.size(from_end) > 1;
    });
  }

  const Updates& updates_;
  IntList base_sizes_, list_sizes_;  // the destination's and the values', with 1 across a slice
  Coordinates slice_;
};

// For each value, what the element that it goes to becomes.
Tensor outcomes(const Tensor& destination, const Updates& updates, const Slices& slices) {
  const Updates compact = slices.compacted();
  const LayoutRef layout = slices.compact_layout();
  const Tensor touched = node(zeros(layout->sizes, destination.dtype()), compact,
                              targets_in(destination, updates), Combine::Replace, layout);
  return targets_in(updated(touched, compact, layout), compact).eval();
}

// Several nodes cannot write in turn, since a later one might throw.
void update_through_copy(const Tensor& destination, const Updates& updates) {
  const char* op = updates.op;
  const Layout& layout = graph::layout_of(op, destination);
  const Slices slices(destination, updates);
  const double cost = tuning::kCompactCall +
                      tuning::kCompactValue * static_cast<double>(updates.values.numel()) +
                      tuning::kCompactIndex * static_cast<double>(slices.count());
  if (static_cast<double>(layout.numel) <= (fuse::works_with_bundles() ? 0 : cost))
    return graph::write(op, destination,
                        updated(destination, updates, rules::layout_like(op, layout)));
  graph::scatter_into(op, destination,
                      {outcomes(destination, updates, slices), updates.coordinates,
                       Combine::Replace, updates.wrap});
}

}  // namespace

Tensor updated(const Tensor& base, const Updates& updates, LayoutRef layout) {
  const char* op = updates.op;
  const DType dtype = base.dtype();
  if (base.dim() == 0) return updated(base.unsqueeze(0), updates, make_layout(op, 1)).view({});
  if (!has_values(base, updates)) {
    Tensor copy = graph::with_fault_of(graph::copy(base, layout, dtype), {updates.values});
    for (const graph::Coordinate& coordinate : updates.coordinates)
      if (coordinate.index.defined()) copy = graph::with_fault_of(copy, {coordinate.index});
    return copy;
  }
  if (is_one_node(updates, dtype))
    return node(base, updates, updates.values, combine_for(updates.reduce, dtype), layout);
  return graph::copy(reduced(base, updates, layout), layout, dtype);
}

void update(const Tensor& destination, const Updates& updates) {
  const char* op = updates.op;
  if (destination.dim() == 0) return update(destination.unsqueeze(0), updates);
  graph::check_destination(op, destination);
  if (!has_values(destination, updates)) {
    graph::throw_fault_of(updates.values);
    for (const graph::Coordinate& coordinate : updates.coordinates)
      if (coordinate.index.defined()) graph::throw_fault_of(coordinate.index);
    return;
  }
  const DType dtype = destination.dtype();
  if (!is_one_node(updates, dtype)) return update_through_copy(destination, updates);
  graph::scatter_into(
      op, destination,
      {updates.values, updates.coordinates, combine_for(updates.reduce, dtype), updates.wrap});
}

void check_same_dtype(const char* op, const TensorLike& values, DType dtype) {
  graph::layout_of(op, values);
  SINTER_CHECK(values.dtype() == dtype, TypeError,
               "{}: the values are {} but the destination is {}; convert them with to()", op,
               values.dtype(), dtype);
}

}  // namespace sinter::detail
