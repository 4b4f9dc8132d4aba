// The elements of a tensor as every format keeps them: one dense block.
#pragma once

#include <cstdint>
#include <sinter/io.hpp>
#include <string>
#include <string_view>

#include "io/float8.hpp"
#include "io/input.hpp"

namespace sinter::io {

struct Stored {
  DType dtype = DType::Float32;
  IntList sizes;
  bool column_major = false;
  bool big_endian = false;
  const Float8* float8 = nullptr;  ///< if not null, how the file has these BFloat16s
  std::string foreign{};           ///< what it holds, such as "strings", if a tensor cannot

  /// In the file. Throws if the sizes are more than a tensor can have.
  uint64_t byte_count() const;
};

using Listing = std::map<std::string, Stored>;
std::vector<StoredTensor> in_order(const Listing& listing);

/// What an element's address must be a multiple of, which is also the unit of its byte order.
int64_t alignment_of(DType dtype);

/// Maps the elements if `input` allows it and they can be used as they are, and else reads them.
Tensor read_elements(const char* op, Input& input, const Stored& stored);

/// The memory of a dense tensor. It is valid while the tensor is.
std::string_view bytes_of(const Tensor& dense);

/// `prepare` of each tensor, all evaluated together.
TensorMap evaluate_for_saving(const char* op, const TensorMap& tensors,
                              Tensor (*prepare)(const TensorLike&));

}  // namespace sinter::io
