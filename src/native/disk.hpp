// The disk cache: one file for each kernel, instruction set and build of the code generator.
// Processes share it without locks, since a file appears whole or not at all.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "native/formats.hpp"
#include "native/key.hpp"
#include "os/file.hpp"

namespace sinter::native {

/// The cache's directory, held open so that it cannot be swapped after it was found private.
/// Failures throw IoError.
class DiskCache {
 public:
  struct Item {
    enum class Kind { Code, Note, Partial };

    std::string name;
    Kind kind;
    uint64_t size;      ///< in whole blocks of 4 KiB
    int64_t last_used;  ///< in nanoseconds since 1970
  };

  /// Nothing if the cache is off or does not exist yet.
  static std::optional<DiskCache> open();
  /// Nothing if the cache is off.
  static std::optional<DiskCache> create();

  /// Where the cache is, or empty if it is off.
  static std::string location();
  static void relocate(const std::string& path);
  /// The most bytes that it may hold.
  static uint64_t limit();

  /// The code for `program`, which points into `buffer`. Throws ValueError if it is damaged.
  std::optional<CodeView> load(ByteSpan program, Isa isa, Bytes& buffer) const;
  void store(ByteSpan program, const CodeView& code) const;

  /// The nanoseconds that earlier processes spent interpreting a kernel that is not compiled yet.
  uint64_t load_heat(const Key& key) const;
  void store_heat(const Key& key, uint64_t nanoseconds) const;

  /// native/choices.cpp gives the names, which begin with a kernel's key and end like this.
  static constexpr std::string_view kChoiceSuffix = ".choice";
  std::optional<ChoiceNote> load_choice(const std::string& name) const;
  void store_choice(const std::string& name, const ChoiceNote& note) const;

  /// The files that are the cache's own, the most recently used first.
  std::vector<Item> list() const;
  Bytes read(const Item& item) const;
  /// Removes the least recently used items until at most `size` bytes are left, and what killed
  /// writers left behind. Returns what it removed.
  std::vector<Item> prune(uint64_t size) const;
  bool remove(const std::string& name) const;

 private:
  explicit DiskCache(os::File folder);
  std::optional<os::File> open_item(const std::string& name) const;
  void add(const std::string& name, ByteSpan bytes) const;

  os::File folder_;
};

/// "4096", "64K", "100M" or "2G".
std::optional<uint64_t> parse_size(std::string_view text);

}  // namespace sinter::native
