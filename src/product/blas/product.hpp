// Matrix products through OpenBLAS.
#pragma once

#include "product/blas/turn.hpp"
#include "product/method.hpp"

namespace sinter::blas {

/// Whether they are of floats that BLAS can read and write where they lie.
bool can_multiply(DType dtype, const product::Matrices& matrices);

/// Blocks of such a product, on the calling thread alone. It holds a Turn while it lives.
class Blocks {
 public:
  Blocks(DType dtype, const product::Matrices& matrices) : dtype_(dtype), matrices_(matrices) {}

  /// `terms` are all of them.
  void multiply(const product::Places& places, product::Range rows, product::Range columns,
                product::Range terms) const;

 private:
  const DType dtype_;
  const product::Matrices& matrices_;
  const Turn turn_;
};

}  // namespace sinter::blas
