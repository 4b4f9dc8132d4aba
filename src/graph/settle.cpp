#include "graph/settle.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <vector>

#include "graph/in_flight.hpp"
#include "graph/strided.hpp"
#include "graph/summaries.hpp"
#include "graph/tokens.hpp"

namespace sinter::graph {
namespace {

// A longer list of read bodies is pruned as it is searched.
constexpr int64_t kShortList = 32;
// Looking at a body takes about as long as copying this many of its bytes.
constexpr int64_t kBytesPerLook = 256;

// Without the repeats of broadcast dimensions.
LayoutRef distinct_elements(const Layout& layout) {
  IntList sizes = layout.sizes;
  for (size_t d = 0; d < sizes.size(); ++d)
    if (layout.strides[d] == 0) sizes[d] = 1;
  return make_layout("write", sizes, layout.strides);
}

int64_t bytes_to_copy(const Body& body) {
  const Layout& layout = *body.layout;
  return std::min(layout.numel, layout.highest - layout.lowest + 1) * element_size(body.dtype);
}

// Calls `visit` with each body that must get a snapshot, until that returns false. A body that many
// writes have passed over gets one too: it then leaves the list, which keeps the cost linear.
template <class Visit>
void for_each_in_the_way(Storage& storage, const Body* target, Expiring expiring, Visit visit) {
  const bool prune = storage.read_count > kShortList;
  for (Body *body = storage.first_read, *next = nullptr; body; body = next) {
    next = body->next_read;
    const auto tokens = static_cast<int64_t>(body->state.load() & Body::kTokens);
    if (tokens == 0 && prune) unlist_if_idle(*body);
    if (tokens == 0 || body->layout->numel == 0 || tokens == std::ranges::count(expiring, body))
      continue;
    const bool overlaps =
        !target || body == target || rules::may_overlap(body->region(), target->region());
    if ((overlaps || (prune && ++body->times_passed_over * kBytesPerLook > bytes_to_copy(*body))) &&
        !visit(*body))
      return;
  }
}

Ref<Storage> snapshot_storage(int64_t bytes) {
  auto storage = Ref<Storage>::adopt(new Storage(bytes));
  storage->is_snapshot = true;
  publish(*storage, tensor_buffer(bytes), nullptr);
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
void share_snapshot(Storage& storage, const std::vector<Body*>& bodies, int64_t begin,
                    int64_t end) {
  const Ref<Storage> copy = snapshot_storage(end - begin);
  std::memcpy(copy->data, storage.data + begin, end - begin);
  for (Body* body : bodies)
    retire(*body,
           std::make_unique<Body>(copy, body->layout,
                                  body->offset - begin / element_size(body->dtype), body->dtype));
}

void pack_snapshot(Body& body) {
  const LayoutRef distinct = distinct_elements(*body.layout);
  IntList strides = make_layout("write", distinct->sizes)->strides;
  for (size_t d = 0; d < strides.size(); ++d)
    if (distinct->sizes[d] == 1) strides[d] = 0;
  const Ref<Storage> copy = snapshot_storage(distinct->numel * element_size(body.dtype));
  pack(body.first(), *distinct, element_size(body.dtype), copy->data);
  retire(body, std::make_unique<Body>(copy, make_layout("write", body.layout->sizes, strides), 0,
                                      body.dtype));
}

void take_snapshots(Storage& storage, const std::vector<Body*>& bodies) {
  int64_t begin = storage.bytes, end = 0, widest = 1;
  double separately = 0;
  for (const Body* body : bodies) {
    const int64_t size = element_size(body->dtype);
    begin = std::min(begin, (body->offset + body->layout->lowest) * size);
    end = std::max(end, (body->offset + body->layout->highest + 1) * size);
    widest = std::max(widest, size);
    separately += static_cast<double>(bytes_to_copy(*body));
  }
  // A plain copy is quicker than packing, so it may be somewhat larger.
  constexpr double kAllowance = 1.1;
  if (static_cast<double>(end - begin) <= kAllowance * separately)
    return share_snapshot(storage, bodies, begin / widest * widest, end);
  for (Body* body : bodies) pack_snapshot(*body);
}

}  // namespace

bool shrink_readers(Storage& storage, const Body* target) {
  return (target ? bytes_to_copy(*target) : storage.bytes) >= kSummaryInputBytes &&
         evaluate_summaries_of(storage);
}

bool needs_settling(Storage& storage, const Body* target, Expiring expiring) {
  if (storage.read_count.load(std::memory_order_acquire) == 0) return false;
  const std::lock_guard guard(storage.lock);
  bool found = false;
  for_each_in_the_way(storage, target, expiring, [&](Body&) { return !(found = true); });
  return found;
}

void abandon_readers(Storage& storage) {
  constexpr int64_t kOneElement = 16;
  const Ref<Storage> nothing = snapshot_storage(kOneElement);
  std::memset(nothing->data, 0, kOneElement);
  nothing->fault = std::current_exception();
  const std::lock_guard guard(storage.lock);
  for_each_in_the_way(storage, nullptr, {}, [&](Body& body) {
    const IntList& sizes = body.layout->sizes;
    retire(body, std::make_unique<Body>(
                     nothing, make_layout("StableScope", sizes, IntList::filled(sizes.size(), 0)),
                     0, body.dtype));
    return true;
  });
}

void settle(Storage& storage, const Body* target, Expiring expiring) {
  if (!needs_settling(storage, target, expiring)) return;
  {
    const std::lock_guard guard(storage.lock);
    std::vector<Body*> bodies;
    for_each_in_the_way(storage, target, expiring, [&](Body& body) {
      bodies.push_back(&body);
      return true;
    });
    if (!bodies.empty()) take_snapshots(storage, bodies);
  }
  InFlight::wait_for_readers(&storage);
}

}  // namespace sinter::graph
