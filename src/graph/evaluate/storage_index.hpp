// What a walk has found of each storage, so that walking takes linear time.
#pragma once

#include <cstdint>
#include <vector>

#include "graph/storage/storage.hpp"

namespace sinter::graph {

/// A hash table that keeps its memory when it is cleared.
class StorageIndex {
 public:
  struct Entry {
    const Storage* storage = nullptr;
    int node = -1;         ///< if it is pending, and has been visited
    int last_source = -1;  ///< of those that are its bodies
  };

  /// A blank entry if it has none.
  const Entry& find(const Storage& storage) const { return slots_[slot_of(&storage)]; }

  /// The reference holds until the next call.
  Entry& add(const Storage& storage) {
    if (2 * used_.size() >= slots_.size()) [[unlikely]]
      grow();
    const size_t slot = slot_of(&storage);
    if (!slots_[slot].storage) {
      used_.push_back(slot);
      slots_[slot].storage = &storage;
    }
    return slots_[slot];
  }

  void clear() {
    for (const size_t slot : used_) slots_[slot] = {};
    used_.clear();
  }

 private:
  size_t slot_of(const Storage* storage) const {
    for (size_t at = reinterpret_cast<uintptr_t>(storage) * 0x9e3779b97f4a7c15 >> 40;; ++at)
      if (const Entry& entry = slots_[at & (slots_.size() - 1)];
          entry.storage == storage || !entry.storage)
        return at & (slots_.size() - 1);
  }

  [[gnu::noinline]] void grow() {
    const std::vector<Entry> old = std::exchange(slots_, std::vector<Entry>(4 * slots_.size()));
    for (size_t& slot : used_) {
      const Entry& entry = old[slot];
      slot = slot_of(entry.storage);
      slots_[slot] = entry;
    }
  }

  std::vector<Entry> slots_ = std::vector<Entry>(64);
  std::vector<size_t> used_;
};

}  // namespace sinter::graph
