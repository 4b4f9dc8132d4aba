// The precompiled inner loops of matrix products, which both backends use. Offsets count elements.
#pragma once

#include <cstdint>
#include <sinter/dtype.hpp>

namespace sinter::interpreter {

/// A grid of register tiles. Each element is a chain of `fma`s over the terms, in their order. An
/// element of the left factor is broadcast, and the right factor's columns lie in vector lanes.
struct Tiles {
  enum class Ending : uint8_t { Store, Add, Suspend };

  const void* left;  ///< in the dtype of the sums
  const int64_t *left_rows, *left_terms;
  const void* right;
  const int64_t* right_terms;
  int64_t right_step;   ///< from one tile to the next
  int64_t right_ahead;  ///< from these terms to those of the next call, or 0
  void* out;
  const int64_t* out_rows;
  /// Chains that are suspended wait here, in rows that are `pitch` apart.
  void* suspended;
  int64_t pitch;
  int64_t terms, down, across;
  /// A tile's last vector has this many columns. It is loaded from `overlap` columns before them.
  int last_lanes, overlap;
  bool resumes;
  Ending ending;
};

/// Dot products of a few left rows with each right row. All are contiguous along their terms.
struct Dots {
  const void* left;  ///< in the dtype of the sums
  const int64_t* left_rows;
  const void* right;
  const int64_t* right_rows;
  void* out;
  const int64_t *out_of_left, *out_of_right;
  int64_t terms, count;
};

/// Like Tiles, but the left factor lies in the lanes too. Both have the dtype of the sums.
struct Filter {
  const void* left;
  const int64_t *left_rows, *left_terms;
  const void* right;
  const int64_t* right_terms;
  void* out;
  const int64_t* out_rows;
  int64_t terms, rows, columns;
};

/// Converts rows to the dtype of the sums. Their columns are dealt out to panels.
struct Rows {
  const void* from;
  const int64_t* from_rows;
  int64_t from_stride;  ///< between columns
  void* to;
  int64_t pitch;  ///< between rows
  int64_t rows, columns;
  int64_t panel = INT64_MAX, panel_step = 0;  ///< a panel holds whole vectors
};

/// For one dtype of the sums, and one in which a factor is stored.
struct ProductLoops {
  static constexpr int kMostRows = 6, kWidths = 4, kMostDotRows = 4;

  int lanes;
  bool is_emulated;  ///< the CPU has no `fma`
  /// `[rows - 1][w]` has tiles that are 2^w vectors wide. It is null if the registers are too few.
  void (*tiles[kMostRows][kWidths])(const Tiles&);
  /// By the number of left rows, less 1; null likewise.
  void (*dots[kMostDotRows])(const Dots&);
  /// In the first, both factors are contiguous along the lanes. In the others, all lanes share each
  /// element of the right factor, and the left one has a stride of 1 or 2.
  void (*filters[3])(const Filter&);
  void (*convert)(const Rows&);
};

/// Null if such a factor must be converted first. That is the same on every CPU.
const ProductLoops* product_loops(DType sums, DType factor);

}  // namespace sinter::interpreter
