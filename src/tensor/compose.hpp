// What the ops that are made of other ops have in common.
#pragma once

#include <cstdint>
#include <sinter/tensor.hpp>
#include <tuple>

#include "graph/graph.hpp"

namespace sinter::detail {

/// The result of `build`, as one op. The handles that `build` held are gone by the time that
/// anything is evaluated, so they cannot make the planner keep their values.
template <class Build>
Tensor compose(Build build) {
  const graph::Composite composite;
  return composite.finish(build());
}

/// The same for several results, of which `build` returns an array.
template <class Results, class Build>
Results compose_all(Build build) {
  const graph::Composite composite;
  const auto all = build();
  composite.finish(all);
  return std::apply([](const auto&... each) { return Results{each...}; }, all);
}

/// The layout of an argument, which stays valid after the argument has been taken over.
inline LayoutRef keep_layout(const char* op, const TensorLike& x) {
  return LayoutRef(&graph::layout_of(op, x));
}

/// A bit for each of `dims`. Throws if one is out of range or comes twice.
uint64_t mask_of(const char* op, const IntList& dims, size_t rank);

Tensor at_least_1d(TensorArg x);

/// `x` as a row-major tensor of `dtype`: itself if it is one, else a lazy copy.
Tensor row_major(const char* op, TensorArg x, DType dtype);

/// An op's result, which is none of its inputs, in this dense layout of its sizes and of `dtype`.
Tensor in_layout(Tensor result, LayoutRef layout, DType dtype);

/// Gives an op's result its final form: row-major over `sizes`, which hold as many elements, and of
/// `dtype`. It may alias `result`, so that must not be one of the op's inputs.
Tensor reshape_result(const char* op, TensorArg result, const IntList& sizes, DType dtype);

/// That of `count` tensors like `part`, stacked along `dim`.
LayoutRef stacked_layout(const Tensor& part, int64_t count, size_t dim);

/// The dtype that an elementwise op converts these operands to.
DType common_dtype(const char* op, std::span<const TensorOrScalar> operands);

/// Throws if `dtype` is complex.
void check_ordered(const char* op, DType dtype);

/// Throws unless `index` is Int64 or Int32.
void check_index_dtype(const char* op, const TensorLike& index);

}  // namespace sinter::detail
