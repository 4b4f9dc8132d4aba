// Native code without a compiler: bundles and the disk cache.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "export.hpp"
#include "path.hpp"

namespace sinter {

/// Adds the kernels of a file that `sinter bundle` made. Throws IoError if it is missing or
/// damaged. A bundle holds machine code, so trust it as you would a shared library.
SINTER_API void load_bundle(const Path& path);
/// The same from memory, which need not outlive the call.
SINTER_API void load_bundle(const void* data, size_t size);

struct BundleMiss {
  std::string kernel;   ///< its name in SINTER_LOG and for `sinter show`
  std::string program;  ///< as text
  /// One line: the ops and shapes that needed the kernel, and the size that decided, if one did.
  std::string reason{};

  // `auto [kernel, program] = miss;` names the first two fields.
  template <size_t index>
  std::string& get() {
    return index == 0 ? kernel : program;
  }
  template <size_t index>
  const std::string& get() const {
    return index == 0 ? kernel : program;
  }
};

/// The first 1,000 kernels that were looked for in the loaded bundles and are not there.
SINTER_API std::vector<BundleMiss> bundle_misses();

/// Moves the disk cache, overriding SINTER_CACHE_DIR. An empty path, or "off", turns it off.
SINTER_API void set_cache_dir(const Path& path);
/// Empty if the disk cache is off.
SINTER_API std::string cache_dir();

}  // namespace sinter

template <>
struct std::tuple_size<sinter::BundleMiss> : std::integral_constant<size_t, 2> {};
template <size_t index>
struct std::tuple_element<index, sinter::BundleMiss> {
  using type = std::string;
};
