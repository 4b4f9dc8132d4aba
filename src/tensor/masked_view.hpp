// Moving the elements that one mask selects, with no list of their indices.
#pragma once

#include "rules/layout.hpp"
#include "tensor/indexing.hpp"
#include "tensor/mask.hpp"

namespace sinter::detail {

/// A tensor, and a mask over some adjacent dimensions of it. Make it within a LibraryCall.
class MaskedView {
 public:
  /// Evaluates both, and throws their faults even if nothing is selected.
  MaskedView(const char* op, Tensor view, const PlacedIndex& mask);

  /// Those of the selection: the view's, with the count of true elements for the masked ones.
  const IntList& sizes() const { return sizes_; }
  /// The view's, with 0 for the masked dimensions.
  IntList other_strides() const;

  /// A copy of the selection. `layout` has its sizes.
  Tensor read(LayoutRef layout) const;
  /// `values` have the view's dtype, and broadcast to the selection.
  void write(const Tensor& values) const;

 private:
  const char* op_;
  Tensor view_;
  size_t first_, end_;  // of the masked dimensions
  Mask mask_;
  IntList sizes_;
};

}  // namespace sinter::detail
