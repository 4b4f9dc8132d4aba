// Counts the blocks that the allocator takes from the system.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

namespace sinter::test {

/// Only one may live at a time, and only its thread may allocate meanwhile.
class MemoryMeter {
 public:
  /// With a `pool_limit` of 0 it counts the blocks that are in use, and otherwise pooled ones too.
  explicit MemoryMeter(size_t pool_limit = 0);
  ~MemoryMeter();
  MemoryMeter(const MemoryMeter&) = delete;

  struct Level {
    int64_t now = 0, peak = 0;
  };

  int64_t peak_bytes() const { return bytes_.peak; }
  int64_t total_bytes() const { return total_bytes_; }
  /// How many blocks there are of each size.
  const std::map<int64_t, Level>& blocks() const { return blocks_; }

 private:
  static void observe(ptrdiff_t bytes);

  Level bytes_;
  int64_t total_bytes_ = 0;
  std::map<int64_t, Level> blocks_;
};

}  // namespace sinter::test
