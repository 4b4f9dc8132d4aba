// A contraction that runs in precompiled register tiles, or in BLAS.
#pragma once

#include <vector>

#include "problem/product_order.hpp"
#include "product/dims.hpp"
#include "runtime/launch.hpp"

namespace sinter::product {

struct Factor {
  DType dtype;  ///< in memory; interpreter::product_loops must have it
  runtime::Binding address;
};

/// A product as a batch of matrix products. Rows move the left factor, and columns the right one.
struct Matrices {
  Factor left, right;
  Dims batch, rows, columns, terms;
};

/// Which loops a product runs in: those of tiled.hpp, dotted.hpp or filtered.hpp.
enum class Loops : uint8_t { Tiles, Dots, Filter };

/// The largest piece of the result that a thread takes at once.
struct Block {
  int64_t rows, columns;
};

struct Product {
  DType dtype;  ///< of the sums and the result
  problem::ProductOrder order;
  bool is_free;  ///< its bits are, so BLAS may compute it
  Factor left, right;
  runtime::Binding out;
  std::vector<Dim> kept, summed;  ///< outermost first

  // Set by `seal`.
  Loops loops = Loops::Tiles;
  Matrices matrices{};     ///< with the factors exchanged if that is quicker
  double nanoseconds = 0;  ///< an estimate for one thread
};

/// Call when the other fields are set, and whenever their numbers have changed.
void seal(Product& product);

/// Where a test has set it, BLAS gets small products too.
inline bool blas_takes_any_size = false;

/// Whether `run` would call BLAS, unless it finds the product symmetric. Asking may load BLAS.
bool uses_blas(const Product& product);

/// Returns whether it called BLAS, which it counts.
bool run(const Product& product, const uint64_t* arguments);

}  // namespace sinter::product
