// Reading through index tensors. Kernels check the indices as they use them.
#include <sinter/structure.hpp>

#include "fuse/recording.hpp"
#include "rules/broadcast.hpp"
#include "rules/dims.hpp"
#include "runtime/allocator.hpp"
#include "support/tuning.hpp"
#include "tensor/compose.hpp"
#include "tensor/index_tensors.hpp"
#include "tensor/library_call.hpp"
#include "tensor/masked_view.hpp"

namespace sinter {
namespace {

using detail::at_least_1d;
using detail::compose;

// `index` picks along `dim`, and the result's other dimensions are the source's.
Tensor lookup_along(const char* op, const Tensor& source, size_t dim, Tensor index, bool wrap,
                    const IntList& sizes) {
  if (index.numel() > 0) detail::check_indexable(op, source.size(static_cast<int64_t>(dim)), dim);
  return graph::lookup(op, source, detail::coordinates_along(source.dim(), dim, std::move(index)),
                       wrap, make_layout(op, sizes));
}

// PyTorch runs indexing as an elementwise op on the indices and on a source that stands still along
// their dimensions, with these `strides`. So the result has that op's strides.
LayoutRef indexed_layout(const IntList& sizes, const IntList& strides,
                         runtime::PooledVector<const Layout*> indices) {
  const LayoutRef standing = make_layout("index", sizes, strides);
  indices.insert(indices.begin(), standing.get());
  return rules::elementwise_layout("index", indices);
}

Tensor look_up(const detail::BasicIndexing& indexing) {
  const Tensor& source = indexing.view;
  const detail::Selection selection("index", indexing);
  const detail::Coordinates coordinates = selection.coordinates();
  IntList strides = IntList::filled(selection.sizes.size(), 0);
  for (size_t i = 0; i < selection.whole_dims.size(); ++i)
    strides[selection.result_dim(i)] = source.stride(selection.whole_dims[i]);
  runtime::PooledVector<const Layout*> indices;
  for (const detail::PlacedIndex& placed : selection.indices)
    indices.push_back(&graph::layout_of("index", coordinates[placed.dim].index));
  return graph::lookup("index", source, coordinates, true,
                       indexed_layout(selection.sizes, strides, std::move(indices)));
}

bool has_long_slices(const Tensor& source, const Tensor& mask) {
  const int64_t bytes = source.numel() * source.element_size();
  return bytes >= tuning::kLargeMaskedBytes && bytes / mask.numel() >= tuning::kLongSliceBytes &&
         !fuse::works_with_bundles();
}

Tensor read_under_mask(const Tensor& source, const detail::PlacedIndex& mask) {
  const detail::LibraryCall call("index", {source, mask.index});
  const detail::MaskedView masked("index", source, mask);
  const IntList& sizes = masked.sizes();
  if (sizes.size() == 1) return masked.read(make_layout("index", sizes));
  IntList index_sizes = IntList::filled(sizes.size(), 1);
  index_sizes[mask.dim] = sizes[mask.dim];
  return masked.read(
      indexed_layout(sizes, masked.other_strides(), {make_layout("index", index_sizes).get()}));
}

}  // namespace

Tensor detail::read_indexed(const BasicIndexing& indexing) {
  const PlacedIndex& first = indexing.tensors[0];
  if (has_lone_mask(indexing) && !has_long_slices(indexing.view, first.index))
    return read_under_mask(indexing.view, first);
  return look_up(indexing);
}

Tensor index_select(TensorArg x, int64_t dim, TensorArg index) {
  const char* op = "index_select";
  IntList sizes = graph::layout_of(op, *x).sizes;
  const size_t along = rules::wrap_dim(op, dim, sizes.size());
  SINTER_CHECK(graph::layout_of(op, *index).rank() <= 1, ShapeError,
               "{}: the index must be a vector, but has sizes {}; for more dimensions use index()",
               op, index->sizes());
  detail::check_index_dtype(op, *index);
  const int64_t count = index->numel();
  SINTER_CHECK(!sizes.empty() || count == 1, ShapeError,
               "{}: a tensor of zero dimensions takes one index, not {}", op, count);
  IntList index_sizes = IntList::filled(sizes.size(), 1);
  if (!sizes.empty()) sizes[along] = index_sizes[along] = count;
  return compose([&] {
    return lookup_along(op, at_least_1d(std::move(x)), along,
                        Tensor(std::move(index)).view(index_sizes), false, sizes);
  });
}

Tensor gather(TensorArg x, int64_t dim, TensorArg index) {
  const char* op = "gather";
  const size_t along = rules::wrap_dim(op, dim, graph::layout_of(op, *x).rank());
  const IntList sizes = graph::layout_of(op, *index).sizes;
  if (index->numel() == 0)
    return graph::with_fault_of(graph::allocate(op, make_layout(op, sizes), x->dtype()),
                                {x, index});
  detail::check_index_dtype(op, *index);
  return compose([&] {
    const Tensor source = at_least_1d(std::move(x));
    SINTER_CHECK(detail::fits_within(sizes.empty() ? IntList(1) : sizes, source.sizes(), along),
                 ShapeError,
                 "{}: the index has sizes {} and the source {}; it needs as many dimensions, and "
                 "may be larger only along dimension {}",
                 op, sizes, source.sizes(), along);
    return lookup_along(op, source, along, Tensor(std::move(index)), false, sizes);
  });
}

Tensor take_along_dim(TensorArg x, TensorArg index, std::optional<int64_t> dim) {
  const char* op = "take_along_dim";
  IntList source = graph::layout_of(op, *x).sizes, sizes = graph::layout_of(op, *index).sizes;
  detail::check_index_dtype(op, *index);
  if (!dim) return compose([&] { return take_along_dim(x->flatten(), index->flatten(), 0); });
  SINTER_CHECK(source.size() == sizes.size(), ShapeError,
               "{}: the index has sizes {} and the source {}; it needs as many dimensions", op,
               sizes, source);
  const size_t along = rules::wrap_dim(op, *dim, sizes.size());
  if (!sizes.empty()) {
    const int64_t length = std::exchange(source[along], 1);
    source = sizes = rules::broadcast_sizes(op, source, sizes);
    source[along] = length;
  }
  return compose([&] {
    return lookup_along(op, at_least_1d(x->expand(source)), along, Tensor(std::move(index)), true,
                        sizes);
  });
}

Tensor take(TensorArg x, TensorArg index) {
  graph::layout_of("take", *x);
  const IntList sizes = graph::layout_of("take", *index).sizes;
  detail::check_index_dtype("take", *index);
  return compose([&] {
    return lookup_along("take", Tensor(std::move(x)).reshape(-1), 0, Tensor(std::move(index)), true,
                        sizes);
  });
}

}  // namespace sinter
