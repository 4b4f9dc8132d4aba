// Views of several tensors at one set of sizes.
#include <sinter/structure.hpp>

#include "graph/graph.hpp"
#include "rules/broadcast.hpp"
#include "support/check.hpp"

namespace sinter {

std::vector<Tensor> meshgrid(const std::vector<Tensor>& vectors) {
  SINTER_CHECK(!vectors.empty(), ValueError, "meshgrid: needs at least one vector");
  IntList sizes;
  for (const Tensor& vector : vectors) {
    SINTER_CHECK(graph::layout_of("meshgrid", vector).rank() <= 1, ShapeError,
                 "meshgrid: takes vectors, but one has sizes {}", vector.sizes());
    SINTER_CHECK(vector.dtype() == vectors[0].dtype(), TypeError,
                 "meshgrid: the vectors are {} and {}; convert them to one dtype",
                 vectors[0].dtype(), vector.dtype());
    sizes.push_back(vector.numel());
  }
  std::vector<Tensor> grids;
  for (size_t dim = 0; dim < vectors.size(); ++dim) {
    IntList line = IntList::filled(sizes.size(), 1);
    line[dim] = sizes[dim];
    grids.push_back(vectors[dim].view(line).expand(sizes));
  }
  return grids;
}

std::vector<Tensor> meshgrid(const std::vector<Tensor>& vectors, Indexing indexing) {
  const auto swapped = [&](std::vector<Tensor> tensors) {
    if (indexing == Indexing::XY && tensors.size() > 1) tensors[0].swap(tensors[1]);
    return tensors;
  };
  return swapped(meshgrid(swapped(vectors)));
}

std::vector<int64_t> broadcast_shapes(const std::vector<IntList>& shapes) {
  const char* op = "broadcast_shapes";
  IntList sizes;
  for (const IntList& shape : shapes)
    sizes = rules::broadcast_sizes(op, sizes, make_layout(op, shape)->sizes);
  return {sizes.begin(), sizes.end()};
}

std::vector<Tensor> broadcast_tensors(const std::vector<Tensor>& tensors) {
  const char* op = "broadcast_tensors";
  IntList sizes;
  for (const Tensor& t : tensors)
    sizes = rules::broadcast_sizes(op, sizes, graph::layout_of(op, t).sizes);
  std::vector<Tensor> views;
  for (const Tensor& t : tensors) views.push_back(t.expand(sizes));
  return views;
}

View broadcast_to(TensorArg x, const IntList& sizes) { return x->expand(sizes); }

}  // namespace sinter
