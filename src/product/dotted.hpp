// Blocks of a product in ProductOrder::Dealt. The right factor's terms are contiguous.
#pragma once

#include "product/method.hpp"

namespace sinter::product {

/// One thread's scratch and tables.
class DottedBlocks {
 public:
  DottedBlocks(DType dtype, const Matrices& matrices);

  static Block block_for(DType dtype, const Matrices& matrices);
  /// In nanoseconds, for the whole batch.
  static double time(DType dtype, const Matrices& matrices);

  /// `terms` are a chunk.
  void multiply(const Places& places, Range rows, Range columns, Range terms);

 private:
  const DType dtype_;
  const Matrices& matrices_;
  const interpreter::ProductLoops& loops_;
  const int64_t pitch_;
  OffsetTable left_rows_, left_terms_, right_columns_, out_rows_, out_columns_, packed_rows_;
  runtime::Buffer left_;  // none if that factor is read where it lies
};

}  // namespace sinter::product
