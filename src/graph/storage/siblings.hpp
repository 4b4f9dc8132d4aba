// The results of one scan know each other, so that one run of its steps can serve them all.
#pragma once

#include "graph/storage/storage.hpp"

namespace sinter::graph {

class Siblings : public Counted, public runtime::Pooled {
 public:
  /// Before any other thread can see `result`.
  void add(Storage& result, bool is_state);
  void forget(const Storage& result);

  /// The pending ones for which `is_wanted(result, is_state)` holds.
  template <class IsWanted>
  runtime::PooledVector<Ref<Storage>> find(IsWanted is_wanted) {
    runtime::PooledVector<Ref<Storage>> found;
    const Locked guard(lock_);
    found.reserve(results_.size());
    for (const auto& [storage, is_state] : results_)
      if (storage->is_pending() && is_wanted(*storage, is_state))
        if (Ref<Storage> alive = try_to_share(storage)) found.push_back(std::move(alive));
    return found;
  }

 private:
  struct Result {
    Storage* storage;  // not counted: one leaves as it dies
    bool is_state;
  };

  Lock lock_;
  runtime::PooledVector<Result> results_;
};

}  // namespace sinter::graph
