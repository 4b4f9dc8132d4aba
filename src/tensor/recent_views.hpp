// The layouts that this thread's views have had lately, by their base's layout. A loop takes the
// same few views again and again, and finding one here spares it the sizes and strides.
#pragma once

#include <array>

#include "os/per_thread.hpp"
#include "rules/layout.hpp"

namespace sinter::detail {

class RecentViews {
 public:
  /// All that a view's layout follows from, apart from its base's.
  struct Cut {
    enum class Kind : uint32_t { Select, Slice, Transpose } kind;
    uint32_t dim;
    int64_t size_or_dim = 0, step = 0;

    bool operator==(const Cut&) const = default;
  };

  /// `make` gives the layout if it is not here.
  template <class Make>
  [[gnu::always_inline]] static const Layout& find(const Layout& base, const Cut& cut, Make make) {
    const uint64_t hash = reinterpret_cast<uintptr_t>(&base) + (cut.size_or_dim << 3) + cut.dim;
    Entry& entry = os::PerThread<RecentViews>::mine().entries_[hash * 0x9e3779b97f4a7c15 >> 56];
    if (entry.base.get() != &base || entry.cut != cut) [[unlikely]]
      fill(entry, base, cut, make);
    return *entry.view;
  }

 private:
  struct Entry {
    LayoutRef base, view;
    Cut cut;
  };

  template <class Make>
  [[gnu::noinline]] static void fill(Entry& entry, const Layout& base, Cut cut, Make make) {
    entry = {LayoutRef(&base), make(), cut};
  }

  std::array<Entry, 256> entries_{};
};

}  // namespace sinter::detail
