#include "graph/write/settle.hpp"

#include <algorithm>
#include <vector>

#include "graph/evaluate/summaries.hpp"
#include "graph/storage/tokens.hpp"
#include "graph/write/snapshots.hpp"
#include "support/log.hpp"
#include "support/tuning.hpp"

namespace sinter::graph {
namespace {

// Calls `visit` with each body that must get a snapshot, until that returns false. A body that many
// writes have passed over gets one too: it then leaves the list, which keeps the cost linear.
template <class Visit>
void for_each_in_the_way(Storage& storage, const Body* target, Expiring expiring, Visit visit) {
  const bool prune = storage.read_count > tuning::kMostUnprunedBodies;
  for (Body *body = storage.first_read, *next = nullptr; body; body = next) {
    next = body->next_read;
    const auto tokens = static_cast<int64_t>(body->state.load() & Body::kTokens);
    if (tokens == 0 && prune) unlist_if_idle(*body);
    if (tokens == 0 || body->layout->numel == 0 || tokens == std::ranges::count(expiring, body))
      continue;
    const bool overlaps =
        !target || body == target || rules::may_overlap(body->region(), target->region());
    if ((overlaps ||
         (prune && ++body->times_passed_over * tuning::kBytesPerLook > bytes_to_copy(*body))) &&
        !visit(*body))
      return;
  }
}

int64_t bytes_in_the_way(Storage& storage, const Body* target, Expiring expiring) {
  const Locked guard(storage.lock);
  int64_t bytes = 0;
  for_each_in_the_way(storage, target, expiring,
                      [&](Body& body) { return (bytes += bytes_to_copy(body)) < storage.bytes; });
  return bytes;
}

// The claim on a storage that has memory. No write that spends tokens runs while it is held, and
// when it ends no kernel is reading through a token that was moved meanwhile.
class Settling {
 public:
  explicit Settling(Storage& storage) : storage_(storage) {
    wait_until([&] { return !storage_.claimed.exchange(true); });
    Flight::wait_for_readers(storage_);
  }
  ~Settling() {
    Flight::wait_for_readers(storage_);
    storage_.claimed.store(false);
  }
  Settling(const Settling&) = delete;
  Settling& operator=(const Settling&) = delete;

 private:
  Section section_;
  Storage& storage_;
};

// Calls `move` with the bodies that are in the way, which live for as long as the lock is held.
template <class Move>
void move_readers(Storage& storage, const Body* target, Expiring expiring, Move move) {
  if (!has_readers(storage, target, expiring)) return wait_until([&] { return !storage.claimed; });
  const Settling settling(storage);
  const Locked guard(storage.lock);
  std::vector<Body*> bodies;
  for_each_in_the_way(storage, target, expiring, [&](Body& body) {
    bodies.push_back(&body);
    return true;
  });
  move(std::span(bodies));
}

}  // namespace

// A second round finds those that were under others, and are held all the same.
bool shrink_readers(Storage& storage, const Body* target, Expiring expiring) {
  int rounds = 0;
  while (rounds < 2 && storage.bytes >= kSummaryInputBytes) {
    const int64_t bytes = bytes_in_the_way(storage, target, expiring);
    if (bytes < kSummaryInputBytes || !evaluate_summaries_of(storage, bytes)) break;
    ++rounds;
  }
  return rounds > 0;
}

bool has_readers(Storage& storage, const Body* target, Expiring expiring) {
  if (storage.read_count.load(std::memory_order_acquire) == 0) return false;
  const Locked guard(storage.lock);
  bool found = false;
  for_each_in_the_way(storage, target, expiring, [&](Body&) { return !(found = true); });
  return found;
}

void settle(Storage& storage, const Body* target, Expiring expiring) {
  move_readers(storage, target, expiring, take_snapshots);
}

void release_readers(Storage& storage, const Body* target) {
  if (!needs_settling(storage, target, {})) return;
  shrink_readers(storage, target);
  settle(storage, target);
}

// Without the memory for a snapshot they go on reading the file, which may be larger than memory.
void leave_mapped(Storage& storage) noexcept {
  try {
    release_readers(storage);
  } catch (const std::exception& error) {
    log_event("pending results go on reading a mapped file, as {}", error.what());
  }
}

void abandon_readers(Storage& storage) {
  move_readers(storage, nullptr, {},
               [](std::span<Body*> bodies) { give_fault(bodies, std::current_exception()); });
}

}  // namespace sinter::graph
