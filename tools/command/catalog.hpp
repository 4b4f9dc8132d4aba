// The kernels and problems in recordings, bundles and the disk cache, and the words for printing
// them.
#pragma once

#include <cstdio>
#include <map>
#include <set>
#include <string>

#include "native/disk.hpp"
#include "native/key.hpp"
#include "problem/owned.hpp"

namespace sinter::command {

struct Catalog {
  struct Entry {
    Bytes program;
    std::string summary;
    std::set<Isa> isas;  ///< for which there is code
    bool bare = false;   ///< a file of format 1 held it, so no problem stands for it
  };
  struct Recorded {
    Bytes bytes;
    problem::Owned owned;
  };

  /// Takes a recording or a bundle, whichever it is. A recording's kernels are those of the
  /// recorded sizes.
  void add_file(const std::string& path);
  void add_disk_cache();
  /// Throws ValueError unless `program` is valid.
  Entry& add(ByteSpan program);

  std::map<native::Key, Entry> kernels;
  std::map<native::Key, Recorded> problems;

 private:
  void add_bundle(ByteSpan bytes);
  void add_recording(ByteSpan bytes, const std::string& path);
  /// Throws ValueError unless `bytes` are a valid problem.
  const problem::Problem& add_problem(ByteSpan bytes);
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
