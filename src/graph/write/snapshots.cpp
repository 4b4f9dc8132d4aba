#include "graph/write/snapshots.hpp"

#include <algorithm>
#include <cstring>

#include "graph/storage/strided.hpp"
#include "graph/storage/tokens.hpp"
#include "problem/shape.hpp"
#include "profile/span.hpp"
#include "support/tuning.hpp"

namespace sinter::graph {
namespace {

// Where in its storage a body's bytes begin and end.
int64_t begin_of(const Body* body) {
  return (body->offset + body->layout->lowest) * element_size(body->dtype);
}
int64_t end_of(const Body* body) {
  return (body->offset + body->layout->highest + 1) * element_size(body->dtype);
}

Ref<Storage> snapshot_storage(int64_t bytes) {
  Ref<Storage> storage = evaluated_storage(bytes);
  storage->is_snapshot = true;
  return storage;
}

// Moves the body's tokens to `values`, unless they have all gone meanwhile.
void retire(Body& body, std::unique_ptr<Body> values) {
  if (!body.snapshots) body.snapshots = std::make_unique<std::map<uint64_t, Body::Snapshot>>();
  uint64_t state = body.state.load();
  const auto entry = body.snapshots->try_emplace(version_in(state)).first;
  uint64_t next = state >> Body::kVersionShift << Body::kVersionShift;
  do next += uint64_t{1} << Body::kVersionShift;
  while (body.snapshots->contains(version_in(next)));
  while (state & Body::kTokens) {
    if (!body.state.compare_exchange_weak(
            state, next | (state & (Body::kHeld | Body::kListed)) | Body::kHasSnapshots))
      continue;
    entry->second = {state & Body::kTokens, values.release()};
    return;
  }
  body.snapshots->erase(entry);
}

// One copy of the bytes from `begin` to `end` serves all the bodies.
void share_snapshot(std::span<Body*> bodies, int64_t begin, int64_t end) {
  const Ref<Storage> copy = snapshot_storage(end - begin);
  std::memcpy(copy->data, bodies[0]->storage->data + begin, end - begin);
  for (Body* body : bodies)
    retire(*body,
           std::make_unique<Body>(copy, body->layout,
                                  body->offset - begin / element_size(body->dtype), body->dtype));
}

// It leaves out gaps and the repeats of a broadcast. The dimensions keep their order in memory,
// since that is the order of a sum.
void pack_snapshot(Body& body) {
  const Layout& layout = *body.layout;
  IntList sizes, strides, packed = IntList::filled(layout.rank(), 0);
  int64_t count = 1;
  const problem::Shape shape(layout);
  for (const int64_t d : shape.innermost_first) {
    if (layout.strides[d] == 0) break;
    sizes.insert(0, layout.sizes[d]);
    strides.insert(0, layout.strides[d]);
    packed[d] = std::exchange(count, count * layout.sizes[d]);
  }
  const Ref<Storage> copy = snapshot_storage(count * element_size(body.dtype));
  pack(body.first(), *make_layout("write", sizes, strides), element_size(body.dtype), copy->data);
  retire(body,
         std::make_unique<Body>(copy, make_layout("write", layout.sizes, packed), 0, body.dtype));
}

// Serves the first body and those that reach into it or adjoin it, and returns how many they are.
size_t snapshot_neighbours(std::span<Body*> sorted) {
  const int64_t begin = begin_of(sorted[0]);
  int64_t end = begin, widest = 1;
  double separately = 0;
  size_t count = 0;
  for (; count < sorted.size() && begin_of(sorted[count]) <= end; ++count) {
    end = std::max(end, end_of(sorted[count]));
    widest = std::max(widest, element_size(sorted[count]->dtype));
    separately += static_cast<double>(bytes_to_copy(*sorted[count]));
  }
  if (static_cast<double>(end - begin) <= tuning::kPlainSnapshotAllowance * separately)
    share_snapshot(sorted.first(count), begin / widest * widest, end);
  else
    for (Body* body : sorted.first(count)) pack_snapshot(*body);
  return count;
}

}  // namespace

int64_t bytes_to_copy(const Body& body) {
  return std::min(body.layout->numel * element_size(body.dtype), end_of(&body) - begin_of(&body));
}

void take_snapshots(std::span<Body*> bodies) {
  if (bodies.empty()) return;
  const profile::Span span("copying old values before a write");
  std::ranges::sort(bodies, {}, begin_of);
  while (!bodies.empty()) bodies = bodies.subspan(snapshot_neighbours(bodies));
}

void give_fault(std::span<Body*> bodies, std::exception_ptr fault) {
  constexpr int64_t kOneElement = 16;
  const Ref<Storage> nothing = snapshot_storage(kOneElement);
  std::memset(nothing->data, 0, kOneElement);
  nothing->fault = std::move(fault);
  for (Body* body : bodies) {
    const IntList& sizes = body->layout->sizes;
    retire(*body, std::make_unique<Body>(
                      nothing, make_layout("StableScope", sizes, IntList::filled(sizes.size(), 0)),
                      0, body->dtype));
  }
}

}  // namespace sinter::graph
