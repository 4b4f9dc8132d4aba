// Ops that move elements about. Most are rows of structure.def and views.def.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "sorting.hpp"
#include "tensor.hpp"

namespace sinter {

#define SINTER_FUNCTION(Result, name, ...) \
  SINTER_API Result name(TensorArg x __VA_OPT__(, ) __VA_ARGS__);
#include "structure.def"
#include "views.def"
#undef SINTER_FUNCTION

// Joining. These are lazy, and fuse with their neighbours.

/// Joins tensors along a dimension that they have. Their dtypes are promoted. Temporaries in a
/// list that is written in the call are taken over; a named list is only read.
SINTER_API Tensor cat(std::initializer_list<TensorArg>&& tensors, int64_t dim = 0);
SINTER_API Tensor cat(std::span<const TensorArg> tensors, int64_t dim = 0);
SINTER_API Tensor cat(const std::vector<Tensor>& tensors, int64_t dim = 0);
/// Joins tensors of equal sizes along a new dimension.
SINTER_API Tensor stack(std::initializer_list<TensorArg>&& tensors, int64_t dim = 0);
SINTER_API Tensor stack(std::span<const TensorArg> tensors, int64_t dim = 0);
SINTER_API Tensor stack(const std::vector<Tensor>& tensors, int64_t dim = 0);

/// Views of the vectors, the first varying along dimension 0, and so on. With Indexing::XY, the
/// first two dimensions change places.
SINTER_API std::vector<Tensor> meshgrid(const std::vector<Tensor>& vectors);
SINTER_API std::vector<Tensor> meshgrid(const std::vector<Tensor>& vectors, Indexing indexing);

/// The sizes that all of these broadcast to.
SINTER_API std::vector<int64_t> broadcast_shapes(const std::vector<IntList>& shapes);
/// Views of the tensors at those sizes.
SINTER_API std::vector<Tensor> broadcast_tensors(const std::vector<Tensor>& tensors);

}  // namespace sinter
