#pragma once

#include <cstdint>
#include <sinter/ints.hpp>

#include "runtime/counted.hpp"

namespace sinter {

inline constexpr size_t kMaxRank = 64;
/// So many of the widest elements still have a byte count that fits an int64_t.
inline constexpr int64_t kMaxExtent = INT64_MAX / 16;

/// Sizes and strides, immutable and shared. Equal layouts made by one thread are usually one
/// object, so caches compare them by address. Users never see a negative stride; `flip` uses them.
struct detail::Layout : Counted {
  IntList sizes, strides;
  int64_t numel;
  int64_t lowest, highest;  ///< the extreme element offsets; both 0 if there are no elements
  bool contiguous;
  bool dense;  ///< without gaps or overlap, in some order of the dimensions
  /// Dense with every size above 1, so that there is one order of dimensions and ops keep it.
  bool plain;

  size_t rank() const { return sizes.size(); }
};

namespace detail {
void destroy(const Layout* layout);
}

using detail::Layout;
using LayoutRef = Ref<const Layout>;

/// Throws, naming `op`, for a negative size, a rank above kMaxRank, or an extent whose bytes could
/// overflow.
LayoutRef make_layout(const char* op, const IntList& sizes, const IntList& strides);
/// Row-major.
LayoutRef make_layout(const char* op, const IntList& sizes);

}  // namespace sinter
