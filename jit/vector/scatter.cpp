#include "jit/vector/scatter.hpp"

#include "jit/llvm/control.hpp"
#include "jit/llvm/operators.hpp"
#include "jit/vector/accumulator.hpp"
#include "kernel/analysis/strides.hpp"

namespace sinter::jit {
namespace {

// An update is four instructions, and the loop around it three.
constexpr int kUpdatesPerTrip = 8;

void update_element(const Value& address, Combine how, Value value) {
  Emitter& emitter = *address.emitter;
  if (how != Combine::Replace) {
    const Value element = emitter.load(stored_type(value.type), {}, address);
    value = combined(how, from_stored(element, value.type), value);
  }
  emitter.store(to_stored(value), address);
}

void update_vectors(const Place& place, Combine how, const Value& value) {
  std::vector<Value> channels(kernel::channel_count(place.stride));
  channels[0] = how == Combine::Replace ? value : combined(how, load(place, {}, {}), value);
  store_channels(place, channels, false);
}

void update_lanes(const Place& place, const Value& offsets, Combine how, const Value& value) {
  Emitter& emitter = *value.emitter;
  const auto update = [&](const Value& lane, std::span<const Value> x) {
    Value address = place.address;
    if (place.stride != 0) address = address + lane * place.byte_stride;
    if (offsets) address = address + cast(x[0], Type::I64) * size_of(place.type);
    update_element(address, how, x[1]);
  };
  for_each_lane(emitter, {emitter.before_widening(offsets), value}, update, kUpdatesPerTrip);
}

}  // namespace

// Lanes whose stride is not known would be moved one by one anyway.
void scatter(const Place& place, const Value& offsets, Combine how, const Value& value) {
  Chunk& chunk = value.emitter->chunk;
  // A retry would repeat the updates.
  chunk.retry = nullptr;
  if (chunk.shape.lanes == 0)
    update_element(place.address, how, value);
  else if (!offsets && place.stride != 0 && place.stride != kernel::kAnyStride)
    update_vectors(place, how, value);
  else
    update_lanes(place, offsets, how, value);
}

}  // namespace sinter::jit
