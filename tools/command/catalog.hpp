// The kernels in recordings, bundles and the disk cache, and the words for printing them.
#pragma once

#include <cstdio>
#include <map>
#include <set>
#include <string>

#include "native/disk.hpp"
#include "native/key.hpp"

namespace sinter::command {

struct Catalog {
  struct Kernel {
    Bytes program;
    std::string summary;
    std::set<Isa> isas;  ///< for which there is code
  };

  /// Takes a recording or a bundle, whichever it is.
  void add_file(const std::string& path);
  void add_disk_cache();
  /// Throws ValueError unless `program` is valid.
  Kernel& add(ByteSpan program);

  std::map<native::Key, Kernel> kernels;
};

/// One kernel of the disk cache.
struct CachedKernel {
  Bytes program;
  std::string summary;
  Isa isa;
  bool from_this_build;
};
/// Nothing if `item` is damaged or holds no code.
std::optional<CachedKernel> read_cached(const native::DiskCache& disk,
                                        const native::DiskCache::Item& item);

Isa parse_cpu(const std::string& name);
std::string names_of(const std::set<Isa>& isas);
/// "12 KiB"
std::string size_text(uint64_t bytes);
/// "1 kernel", "2 kernels"
std::string counted(size_t count, const char* noun);

template <class... Values>
void print(std::string_view pattern, const Values&... values) {
  std::puts(format(pattern, values...).c_str());
}

}  // namespace sinter::command
