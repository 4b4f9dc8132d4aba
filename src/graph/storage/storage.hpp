// What a Tensor points to: a Body, which is a view of a Storage, which is memory or a pending Node.
// docs/concurrency.md says how threads share them.
#pragma once

#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <sinter/detail/step.hpp>

#include "graph/sync/lock.hpp"
#include "rules/layout.hpp"
#include "rules/overlap.hpp"
#include "runtime/allocator.hpp"

namespace sinter::graph {

using detail::Body;
struct Node;
struct Part;
class Siblings;
void destroy(const Node* node);
void destroy(Siblings* siblings);

struct Storage : Counted, runtime::Pooled {
  explicit Storage(int64_t size);
  ~Storage();

  /// Null while pending. Once set it never changes, and neither does `fault`.
  Atomic<char*> data{nullptr};
  std::exception_ptr fault;  ///< met while computing it, and thrown when it is read
  const int64_t bytes;
  runtime::Buffer buffer;
  std::unique_ptr<std::function<void()>> release;  ///< of borrowed memory
  std::unique_ptr<Part> part;                      ///< set before any other thread can see it
  Ref<Siblings> siblings;                          ///< likewise, if it is a result of a scan
  bool borrowed = false;
  bool is_open = false;   ///< its node is, so it never gets memory
  bool is_local = false;  ///< it was allocated in the body of a scan, which may write to it
  bool writable = true;
  bool is_snapshot = false;
  bool is_summary = false;  ///< it was listed in summary_list.hpp when it was made
  Storage *older = nullptr, *newer = nullptr;  ///< in that list, under its lock
  /// If it is a mapped file: what to do when the last Tensor that shows it goes.
  void (*when_unheld)(Storage&) noexcept = nullptr;

  Atomic<int> exposures{0}, stable_scopes{0};
  Atomic<bool> stays_exposed{false};    ///< one of the exposures never ends
  Atomic<bool> computed_before{false};  ///< inside some kernel, without being stored
  Atomic<int64_t> held_bodies{0};       ///< those with handles; counted only if it is mapped
  Atomic<int> looks{0};                 ///< at it, as a summary
  /// If a loop was cut to compute it: the signature of the node before that cut.
  Atomic<uint64_t> cut_after{0};

  /// Set while one thread computes it or replaces its node, or, once it has memory, settles it.
  Atomic<bool> claimed{false};

  Lock lock;  ///< guards changes to the rest, and the lists and snapshots in its bodies
  Ref<const Node> node;
  Body* first_read = nullptr;  ///< the bodies that may have tokens
  Atomic<int64_t> read_count{0};

  bool is_pending() const { return data.load(std::memory_order_acquire) == nullptr; }
  bool can_change_unseen() const { return exposures > 0 && stable_scopes == 0; }
  Ref<const Node> pending_node();
};

void destroy(Storage* storage);

/// For one that a list knows without counting it. Null if it is dying.
Ref<Storage> try_to_share(Storage* storage);

/// The bytes that all views of a storage lie in, if it is a copy of one that never changes.
struct Part {
  Ref<Storage> source;
  int64_t begin, end;
  bool has_rest = false;  ///< under the storage's lock
};

/// The memory of a tensor. Every factory's and every op's is handed out here.
runtime::Buffer tensor_buffer(int64_t bytes);

/// How much of that this thread has asked for, so far.
int64_t bytes_allocated();

/// A storage that has its memory from the start.
Ref<Storage> evaluated_storage(int64_t bytes);

/// A body, with one handle, for all of a new storage that `node` will fill.
Body* pending_body(Ref<const Node> node);

/// Ends a storage's pending life. If another thread has done so, it leaves `buffer` alone and
/// returns false.
bool publish(Storage& storage, runtime::Buffer& buffer, std::exception_ptr fault);

/// The bytes that a storage needs for `layout`.
int64_t bytes_of(const Layout& layout, DType dtype);

void destroy(Body* body);

}  // namespace sinter::graph

namespace sinter {

/// Once shared, it is immutable but for its counts. It lives while it has handles, tokens or
/// snapshots.
struct detail::Body : runtime::Pooled {
  Body(Ref<graph::Storage> base, LayoutRef shape, int64_t first, DType type)
      : storage(std::move(base)), layout(std::move(shape)), offset(first), dtype(type) {
    note_address();
    if (storage->when_unheld) ++storage->held_bodies;
  }

  const Ref<graph::Storage> storage;
  LayoutRef layout;
  const int64_t offset;
  const DType dtype;

  // One word, so that a token is taken and dropped in one atomic step. A write that finds tokens
  // gives them a snapshot and starts the next version.
  static constexpr uint64_t kTokens = 0xffffffff;  ///< of the current version
  static constexpr uint64_t kHeld = uint64_t{1} << 32, kHasSnapshots = uint64_t{1} << 33;
  static constexpr uint64_t kListed = uint64_t{1} << 34;  ///< among the storage's read bodies
  static constexpr uint64_t kAlive = kTokens | kHeld | kHasSnapshots;
  static constexpr int kVersionShift = 35;
  graph::Atomic<uint64_t> state{kHeld};
  graph::Atomic<int64_t> handles{1};

  struct Snapshot {
    uint64_t tokens;
    Body* values;  ///< a handle
  };
  std::unique_ptr<std::map<uint64_t, Snapshot>> snapshots;  ///< by version
  Body *previous_read = nullptr, *next_read = nullptr;
  int64_t times_passed_over = 0;  ///< by writes to other parts of the storage

  /// That of `first()`, once it has been noted that the storage is evaluated and has no fault.
  graph::Atomic<uint64_t> sound_address{0};
  void note_address() {
    if (!sound_address.load(std::memory_order_relaxed) && !storage->is_pending() && !storage->fault)
      sound_address.store(reinterpret_cast<uintptr_t>(first()), std::memory_order_release);
  }

  /// Only if the storage is not pending.
  char* first() const {
    return storage->data.load(std::memory_order_acquire) + offset * element_size(dtype);
  }
  rules::Region region() const {
    return {reinterpret_cast<intptr_t>(first()), element_size(dtype), layout.get()};
  }
};

}  // namespace sinter
