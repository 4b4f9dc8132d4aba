// Handles and tokens: the two ways to hold a body. A handle follows writes; a token does not.
#pragma once

#include "graph/storage/storage.hpp"

namespace sinter::graph {

using detail::Token;

inline uint64_t version_in(uint64_t state) { return state >> Body::kVersionShift; }

inline void add_handle(Body& body) { fetch_add(body.handles, 1); }

/// Counts a body of a mapped file that has lost its last handle.
void note_unheld(Storage& storage) noexcept;

// The only holder of something needs no locked instruction to let go of it.
inline void drop_handle(Body& body) {
  if (body.handles.load(std::memory_order_acquire) != 1 && fetch_add(body.handles, -1) != 1) return;
  if (body.storage->when_unheld) [[unlikely]]
    note_unheld(*body.storage);
  if ((body.state.load(std::memory_order_acquire) & Body::kAlive) == Body::kHeld ||
      (fetch_add(body.state, -Body::kHeld) & Body::kAlive) == Body::kHeld)
    destroy(&body);
}

void list(Body& body);
/// Takes `body` off its storage's list unless it has tokens. The caller holds the storage's lock.
void unlist_if_idle(Body& body);

/// Whether a handle is on one of its bodies, or may be. The caller has `own_references` to the
/// storage.
bool is_shown(Storage& storage, int64_t own_references);

/// A token for the values that `body`, of which the caller has a handle, holds now. Clears
/// Body::kListed in `listed` if the caller has yet to `list` the body.
[[gnu::always_inline]] inline Token take_token(Body& body, uint64_t& listed) {
  const uint64_t before = fetch_add(body.state, 1);
  listed &= before;
  return {&body, version_in(before)};
}

[[gnu::always_inline]] inline Token take_token(Body& body) {
  uint64_t listed = Body::kListed;
  const Token token = take_token(body, listed);
  if (!listed) [[unlikely]]
    list(body);
  return token;
}

void count_token_carefully(Token token, int change);

/// Adds 1 or -1 to the holders of `token`, unless that takes more than one step.
[[gnu::always_inline]] inline bool count_token_quickly(Token token, int change) {
  Atomic<uint64_t>& state = token.body->state;
  const uint64_t before = state.load(std::memory_order_relaxed), after = before + change;
  if (version_in(before) != token.version || !(after & Body::kAlive)) [[unlikely]]
    return false;
  return try_to_replace(state, before, after);
}

[[gnu::always_inline]] inline void count_token(Token token, int change) {
  if (!count_token_quickly(token, change)) count_token_carefully(token, change);
}

inline void retain(Token token) { count_token(token, 1); }
inline void release(Token token) { count_token(token, -1); }

inline bool is_current(Token token) {
  return version_in(token.body->state.load()) == token.version;
}

Body& snapshot_for(Token token);

/// The body that has the token's values now: its own, or a snapshot. To read its memory, ask during
/// a Flight.
inline Body& resolve(Token token) { return is_current(token) ? *token.body : snapshot_for(token); }

}  // namespace sinter::graph
