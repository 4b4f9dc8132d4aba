// Reading through index tensors. Kernels check the indices as they use them.
#include <sinter/structure.hpp>

#include "rules/broadcast.hpp"
#include "rules/dims.hpp"
#include "runtime/allocator.hpp"
#include "tensor/compose.hpp"
#include "tensor/index_tensors.hpp"

namespace sinter {
namespace {

using detail::compose;

Tensor at_least_1d(TensorArg x) { return x->dim() == 0 ? x->unsqueeze(0) : Tensor(std::move(x)); }

// `index` picks along `dim`, and the result's other dimensions are the source's.
Tensor lookup_along(const char* op, const Tensor& source, size_t dim, Tensor index, bool wrap,
                    const IntList& sizes) {
  SINTER_CHECK(index.numel() == 0 || source.size(static_cast<int64_t>(dim)) > 0, IndexError,
               "{}: every index is out of range for dimension {}, whose size is 0", op, dim);
  const LayoutRef layout = make_layout(op, sizes);
  runtime::PooledVector<graph::Coordinate> coordinates(source.dim());
  for (size_t d = 0; d < coordinates.size(); ++d) coordinates[d].dim = d;
  coordinates[dim].index = std::move(index);
  return graph::lookup(op, source, coordinates, wrap, layout);
}

// PyTorch runs this as an elementwise op on the indices and on a source that stands still along
// their dimensions, and so the result has that op's strides.
Tensor read(const detail::BasicIndexing& indexing) {
  const Tensor& source = indexing.view;
  const detail::Selection selection("index", indexing);
  IntList strides = IntList::filled(selection.sizes.size(), 0), index_sizes = selection.sizes;
  runtime::PooledVector<graph::Coordinate> coordinates(source.dim());
  for (size_t i = 0; i < selection.whole_dims.size(); ++i) {
    const size_t dim = selection.result_dim(i);
    strides[dim] = source.stride(selection.whole_dims[i]);
    index_sizes[dim] = 1;
    coordinates[selection.whole_dims[i]].dim = dim;
  }
  const LayoutRef standing = make_layout("index", selection.sizes, strides);
  runtime::PooledVector<const Layout*> operands = {standing.get()};
  for (const auto& [dim, index] : selection.indices) {
    coordinates[dim] = {static_cast<size_t>(selection.source_dims[dim]),
                        index.to(DType::Int64).view(index_sizes)};
    operands.push_back(&graph::layout_of("index", coordinates[dim].index));
  }
  const LayoutRef layout = rules::elementwise_layout("index", operands);
  return graph::lookup("index", source, coordinates, true, layout);
}

}  // namespace

Tensor detail::read_indexed(const BasicIndexing& indexing) {
  const Tensor& first = indexing.tensors[0].index;
  if (first.dtype() == DType::Bool && first.dim() == indexing.view.dim())
    return masked_select(indexing.view, first);
  return read(indexing);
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
    bool fits = source.dim() == std::max<int64_t>(index->dim(), 1);
    for (size_t d = 0; fits && d < sizes.size(); ++d)
      fits = d == along || sizes[d] <= source.size(static_cast<int64_t>(d));
    SINTER_CHECK(fits, ShapeError,
                 "{}: the index has sizes {} and the source {}; it needs as many dimensions, and "
                 "may be larger only along dimension {}",
                 op, sizes, source.sizes(), along);
    return lookup_along(op, source, along, Tensor(std::move(index)), false, sizes);
  });
}

Tensor take(TensorArg x, TensorArg index) {
  graph::layout_of("take", *x);
  const IntList sizes = graph::layout_of("take", *index).sizes;
  SINTER_CHECK(index->dtype() == DType::Int64, TypeError,
               "take: indices must be Int64, but are {}; convert them with to(DType::Int64)",
               index->dtype());
  return compose([&] {
    return lookup_along("take", Tensor(std::move(x)).reshape(-1), 0, Tensor(std::move(index)), true,
                        sizes);
  });
}

}  // namespace sinter
