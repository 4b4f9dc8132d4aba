// Blocks of a product whose columns move the left factor too, as those of a depthwise convolution
// do. The result is contiguous along them, and the terms make one chain.
#pragma once

#include "product/method.hpp"

namespace sinter::product {

/// One thread's scratch and tables.
class FilteredBlocks {
 public:
  FilteredBlocks(DType dtype, const Matrices& matrices);

  /// Whether the columns could go along `dim`.
  static bool can_follow(const Dim& dim) {
    return dim.size > 1 && dim.out == 1 && (dim.left == 1 || (dim.left == 2 && dim.right == 0));
  }
  static Block block_for(const Matrices& matrices);
  /// In nanoseconds, for the whole batch.
  static double time(DType dtype, const Matrices& matrices);

  void multiply(const Places& places, Range rows, Range columns, Range terms);

 private:
  const DType dtype_;
  const Matrices& matrices_;
  const int64_t pitch_;
  void (*const filter_)(const interpreter::Filter&);
  OffsetTable left_rows_, left_terms_, right_columns_, right_terms_, out_rows_, packed_terms_;
  runtime::Buffer right_;                   // none if all lanes share their weights
  std::pair<const char*, int64_t> packed_;  // the factor, and the first column
};

}  // namespace sinter::product
