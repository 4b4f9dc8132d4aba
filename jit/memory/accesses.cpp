#include "jit/memory/accesses.hpp"

#include <algorithm>

#include "kernel/analysis/strides.hpp"

namespace sinter::jit {

bool Accesses::in_same_group(const Instruction& a, const Instruction& b) const {
  const kernel::Stride stride = operands_.lane_stride(a.slot);
  return a.prim == b.prim && a.slot == b.slot && a.a == b.a &&
         first_channel(a, stride) == first_channel(b, stride);
}

int Accesses::channel_in_group(const Instruction& in) const {
  return static_cast<int>(static_cast<int64_t>(in.immediate) -
                          first_channel(in, operands_.lane_stride(in.slot)));
}

Place Accesses::group_place(const Instruction& in) {
  return operands_.place(in.slot, first_channel(in, operands_.lane_stride(in.slot)), value(in.a));
}

bool Accesses::could_see_stores(const Instruction& load) const {
  return std::ranges::any_of(waiting_, [&](const Group& group) {
    const int slot = at(group.first).slot;
    return slot == load.slot || !(operands_.is_on_stack(slot) || operands_.is_on_stack(load.slot));
  });
}

void Accesses::load(Id id) {
  const Instruction& in = at(id);
  if (could_see_stores(in)) flush();
  const Value offset = value(in.a);
  if (kernel::channel_count(operands_.lane_stride(in.slot)) > 1 && in.b == kNone &&
      !offset.varying())
    return load_group(id);
  const Place place = operands_.place(in.slot, static_cast<int64_t>(in.immediate),
                                      offset.varying() ? Value{} : offset);
  values_[id] = jit::load(place, offset.varying() ? offset : Value{}, value(in.b));
}

void Accesses::load_group(Id first) {
  std::vector<Id> members;
  unsigned wanted = 0;
  for (Id id = first; at(id).prim != Prim::Store && at(id).prim != Prim::End && !is_loop(at(id));
       ++id) {
    if (!in_same_group(at(first), at(id)) || at(id).b != kNone) continue;
    members.push_back(id);
    wanted |= 1U << channel_in_group(at(id));
  }
  const std::vector<Value> channels = load_channels(group_place(at(first)), wanted);
  for (const Id id : members) values_[id] = channels[channel_in_group(at(id))];
}

void Accesses::store(Id id) {
  const Instruction& in = at(id);
  auto group = std::ranges::find_if(
      waiting_, [&](const Group& other) { return in_same_group(in, at(other.first)); });
  if (group == waiting_.end()) {
    const int channels = kernel::channel_count(operands_.lane_stride(in.slot));
    group = waiting_.insert(group, {id, std::vector<Value>(channels)});
  }
  group->channels[channel_in_group(in)] = value(in.b);
}

void Accesses::flush() {
  if (!waiting_.empty()) emitter_.chunk.retry = nullptr;
  write_waiting([](const Instruction&) { return false; });
  waiting_.clear();
}

void Accesses::write_waiting(const std::function<bool(const Instruction&)>& can_bypass) {
  for (const auto& [first, channels] : waiting_) {
    const bool has_no_gaps = std::ranges::all_of(channels, &Value::operator bool);
    store_channels(group_place(at(first)), channels, has_no_gaps && can_bypass(at(first)));
  }
}

}  // namespace sinter::jit
