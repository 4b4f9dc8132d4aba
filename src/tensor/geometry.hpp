// The metadata of a view while it is worked out.
#pragma once

#include <optional>
#include <sinter/tensor.hpp>

#include "rules/layout.hpp"

namespace sinter::detail {

/// Sizes, strides and an offset over the storage of a base. `op` names the user's call in errors.
struct Geometry {
  /// Starts as that of `base`, which must outlive it.
  Geometry(const char* op_name, const TensorLike& base);

  size_t rank() const { return sizes.size(); }
  /// `dim` counted from the front; throws if there are no dimensions.
  size_t existing_dim(int64_t dim) const;

  /// An error calls the dimension `named`.
  void select(size_t dim, int64_t index, int64_t named);
  void select(size_t dim, int64_t index) { select(dim, index, static_cast<int64_t>(dim)); }
  void slice(size_t dim, std::optional<int64_t> start, std::optional<int64_t> end, int64_t step);
  void insert_dim(size_t dim);
  void erase_dim(size_t dim);

  /// Moves the first element on by `count` along `dim`.
  void skip(size_t dim, int64_t count);
  /// The stride of `dim` times `factor`.
  int64_t scaled_stride(size_t dim, int64_t factor) const;

  View view() const;
  View view(DType dtype) const;

  const char* op;
  IntList sizes, strides;
  int64_t offset;

 private:
  Geometry(const char* op_name, const TensorLike& base, const Layout& layout);

  const TensorLike& base_;
};

/// `make_layout` for strides that the user gave, which cannot be negative.
LayoutRef given_layout(const char* op, const IntList& sizes, const IntList& strides);

}  // namespace sinter::detail
