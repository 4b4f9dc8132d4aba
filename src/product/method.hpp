// How the factors of a product reach its register tiles. None of this changes a bit of the result.
#pragma once

#include "interpreter/products.hpp"
#include "product/product.hpp"

namespace sinter::product {

/// The addresses of one matrix of each.
struct Places {
  const char *left, *right;
  char* out;
};

/// The indices from `first` on.
struct Range {
  int64_t first, count;
};

/// For ProductOrder::Serial.
struct Method {
  Method(DType dtype, const Matrices& matrices);

  /// In nanoseconds, for the whole batch.
  double time(const Matrices& matrices) const;

  int64_t bytes;  ///< of a sum
  /// For the right factor, as the tiles read it.
  const interpreter::ProductLoops* loops;
  int64_t tile_rows, tile_columns;
  bool packs_left, packs_right;
  bool collects;  ///< sums go through scratch, since the result's columns are not contiguous
  /// The terms of the right factor that are packed at once, and those that a tile takes at once.
  int64_t packed_terms, tile_terms;
  Block block;
};

}  // namespace sinter::product
