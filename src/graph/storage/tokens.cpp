#include "graph/storage/tokens.hpp"

namespace sinter::graph {
namespace {

[[gnu::noinline]] void count_old_token(Token token, int change) {
  Body& body = *token.body;
  Body* values = nullptr;
  bool was_last = false;
  {
    // Once kHasSnapshots is clear, another thread may end the body, but the lock must live on.
    const Ref<Storage> storage = body.storage;
    const Locked guard(storage->lock);
    const auto snapshot = body.snapshots->find(token.version);
    if ((snapshot->second.tokens += change) != 0) return;
    values = snapshot->second.values;
    body.snapshots->erase(snapshot);
    was_last = body.snapshots->empty() &&
               (fetch_add(body.state, -Body::kHasSnapshots) & Body::kAlive) == Body::kHasSnapshots;
  }
  drop_handle(*values);
  if (was_last) destroy(&body);
}

}  // namespace

void note_unheld(Storage& storage) noexcept {
  if (--storage.held_bodies == 0) storage.when_unheld(storage);
}

[[gnu::flatten]] void list(Body& body) {
  Storage& storage = *body.storage;
  const Locked guard(storage.lock);
  if (body.state.load(std::memory_order_relaxed) & Body::kListed) return;
  body.previous_read = nullptr;
  body.next_read = std::exchange(storage.first_read, &body);
  if (body.next_read) body.next_read->previous_read = &body;
  body.times_passed_over = 0;
  storage.read_count.store(storage.read_count.load(std::memory_order_relaxed) + 1,
                           std::memory_order_release);
  fetch_add(body.state, Body::kListed);
}

// Once its flag is clear, the body's last holder may free it without waiting for the lock.
void unlist_if_idle(Body& body) {
  Storage& storage = *body.storage;
  Body *const previous = body.previous_read, *const next = body.next_read;
  uint64_t state = body.state.load();
  if ((state & (Body::kTokens | Body::kListed)) != Body::kListed) return;
  if (!(state & Body::kAlive))
    body.state.store(state & ~Body::kListed, std::memory_order_release);
  else if (!body.state.compare_exchange_strong(state, state & ~Body::kListed))
    return;
  (previous ? previous->next_read : storage.first_read) = next;
  if (next) next->previous_read = previous;
  storage.read_count.store(storage.read_count.load(std::memory_order_relaxed) - 1,
                           std::memory_order_release);
}

// A body that is not listed has no current tokens, so a handle is what keeps it alive.
bool is_shown(Storage& storage, int64_t own_references) {
  const Locked guard(storage.lock);
  if (storage.references - own_references > storage.read_count) return true;
  for (const Body* body = storage.first_read; body; body = body->next_read)
    if (body->state & Body::kHeld) return true;
  return false;
}

void count_token_carefully(Token token, int change) {
  Atomic<uint64_t>& state = token.body->state;
  uint64_t before = 0;
  do {
    before = state.load(std::memory_order_relaxed);
    if (version_in(before) != token.version) return count_old_token(token, change);
  } while (!try_to_replace(state, before, before + change));
  if (!((before + change) & Body::kAlive)) destroy(token.body);
}

Body& snapshot_for(Token token) {
  const Locked guard(token.body->storage->lock);
  return *token.body->snapshots->at(token.version).values;
}

}  // namespace sinter::graph
