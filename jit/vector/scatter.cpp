#include "jit/vector/scatter.hpp"

#include "jit/llvm/control.hpp"
#include "jit/llvm/operators.hpp"
#include "jit/vector/accumulator.hpp"
#include "kernel/analysis/strides.hpp"
#include "support/tuning.hpp"

namespace sinter::jit {
namespace {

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

// What was only loaded is read again from its operand. By way of the stack, each update's address
// would wait for a store.
void update_lanes(const Accesses& accesses, const Place& place, const Value& offsets, Combine how,
                  const Value& value) {
  Emitter& emitter = *value.emitter;
  const Value inputs[] = {emitter.before_widening(offsets), value};
  const Value sources[] = {accesses.source_of(inputs[0]), accesses.source_of(inputs[1])};
  const auto update = [&](const Value& lane, std::span<const Value> spilled) {
    const auto scalar = [&](int k) {
      const Type type = inputs[k].type;
      return sources[k] ? emitter.load(type, {}, sources[k] + lane * size_of(type)) : spilled[k];
    };
    Value address = place.address;
    if (place.stride != 0) address = address + lane * place.byte_stride;
    if (offsets) address = address + cast(scalar(0), Type::I64) * size_of(place.type);
    update_element(address, how, scalar(1));
  };
  const auto to_spill = [&](int k) { return sources[k] ? Value{} : inputs[k]; };
  for_each_lane(emitter, {to_spill(0), to_spill(1)}, update, tuning::kUpdatesPerTrip);
}

}  // namespace

// Lanes whose stride is not known would be moved one by one anyway.
void scatter(Accesses& accesses, const Instruction& in, const Value& value) {
  const auto [place, offsets] = accesses.locate(in.slot, 0, in.a);
  const Combine how = combine_of(in);
  // A retry would repeat the updates.
  value.emitter->chunk.retry = nullptr;
  if (!in.varying) return update_element(place.address, how, value);
  const auto by_lanes = [&, &place = place, &offsets = offsets] {
    update_lanes(accesses, place, offsets, how, value);
  };
  const auto by_vectors = [&, &place = place] { update_vectors(place, how, value); };
  const Value size = value.emitter->chunk.size;
  if (offsets || place.stride == 0 || place.stride == kernel::kAnyStride)
    by_lanes();
  else if (size && how != Combine::Replace)
    when(size <= tuning::kMostLanesUpdatedSingly, Odds::Even, by_lanes, by_vectors);
  else
    by_vectors();
}

}  // namespace sinter::jit
