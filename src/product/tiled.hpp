// Blocks of a product in ProductOrder::Serial.
#pragma once

#include "product/method.hpp"
#include "product/packing.hpp"

namespace sinter::product {

/// One thread's scratch and tables.
class TiledBlocks {
 public:
  TiledBlocks(DType dtype, const Matrices& matrices, const Method& method);

  /// `terms` are a chunk.
  void multiply(const Places& places, Range rows, Range columns, Range terms);

 private:
  using Tiles = interpreter::Tiles;

  // The right factor of some terms, as the tiles read it.
  struct Right {
    const char* first;
    const int64_t* terms;
    int64_t panel_step;
  };
  struct PackedPart {
    const char* factor;
    int64_t column, term;
    bool operator==(const PackedPart&) const = default;
  };

  Right right_of(const char* factor, Range columns, Range terms);
  void set_left(const char* factor, const Offsets& rows, const Offsets& terms);
  void multiply_run(int64_t rows, int64_t columns, const int64_t* right_terms, int64_t terms,
                    Tiles::Ending ending);
  void multiply_rows(int64_t rows, int64_t columns) const;
  void multiply_strips(Tiles tiles, int64_t height, int64_t columns) const;

  const DType dtype_;
  const Matrices& matrices_;
  const Method& method_;
  const int64_t pitch_;  // of sums in scratch
  OffsetTable left_rows_, left_terms_, right_columns_, right_terms_, out_rows_, out_columns_;
  OffsetTable packed_rows_, packed_left_terms_, packed_right_terms_, collected_rows_;
  runtime::Buffer left_, right_, collected_, suspended_;
  PackedPart packed_{};
  Tiles tiles_{};
};

}  // namespace sinter::product
