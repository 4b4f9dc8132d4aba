// `scan`, for the ops that are made of it.
#pragma once

#include <sinter/scan.hpp>

namespace sinter::detail {

enum class Stacking {
  AsStack,  ///< the outputs have the strides that `stack` would give
  RowMajor,
};

Scanned scan(const char* op, const std::vector<Tensor>& state, const std::vector<Tensor>& inputs,
             ScanBody body, const ScanOptions& options, Stacking stacking);

}  // namespace sinter::detail
