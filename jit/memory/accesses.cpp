#include "jit/memory/accesses.hpp"

#include <algorithm>
#include <set>

#include "jit/llvm/control.hpp"
#include "kernel/analysis/strides.hpp"

namespace sinter::jit {

Accesses::Accesses(Emitter& emitter, const IndexedProgram& program, Operands& operands,
                   std::vector<Value>& values)
    : emitter_(emitter), program_(program), operands_(operands), values_(values) {
  // The lanes of a recurrence go their own ways, so what they look up seldom lies close together.
  std::set<Id> from_state;
  for (Id id = 0; id < program.size(); ++id) {
    const Instruction& in = at(id);
    const bool follows =
        from_state.contains(in.a) || from_state.contains(in.b) || from_state.contains(in.c);
    if (in.varying && (in.prim == Prim::Read || follows))
      from_state.insert(id);
    else if (in.prim == Prim::Load && in.b == kNone && kernel::lane_stride_of(program, id) == 0)
      neighbours_.try_emplace(varying_part(in.a, Prim::Add));
  }
}

void Accesses::note(Id id) {
  if (neighbours_.contains(id)) neighbours_[id] = find_neighbours(value(id));
}

Id Accesses::varying_part(Id id, Prim prim) const {
  if (id == kNone || !at(id).varying) return kNone;
  while (at(id).prim == prim && at(at(id).a).varying != at(at(id).b).varying)
    id = at(at(id).a).varying ? at(id).a : at(id).b;
  return id;
}

Value Accesses::scalar_part(Id id, Prim prim) const {
  if (id == kNone || !at(id).varying) return value(id);
  if (id == varying_part(id, prim)) return {};
  const Value a = scalar_part(at(id).a, prim), b = scalar_part(at(id).b, prim);
  return a && b ? emitter_.apply(prim, a.type, a, b) : a ? a : b;
}

bool Accesses::is_in_a_window(const Instruction& load) const {
  return std::ranges::any_of(program_.code, [&](const Instruction& other) {
    return other.prim == Prim::Load && other.slot == load.slot && other.a != load.a;
  });
}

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

std::pair<Place, Value> Accesses::locate(int slot, int64_t channel, Id offset) {
  return {operands_.place(slot, channel, scalar_part(offset, Prim::Add)),
          value(varying_part(offset, Prim::Add))};
}

void Accesses::load(Id id) {
  const Instruction& in = at(id);
  if (could_see_stores(in)) flush();
  const Id offsets = varying_part(in.a, Prim::Add);
  if (kernel::channel_count(operands_.lane_stride(in.slot)) > 1 && in.b == kNone &&
      offsets == kNone)
    return load_group(id);
  const Place place = locate(in.slot, static_cast<int64_t>(in.immediate), in.a).first;
  const Guard guard{scalar_part(in.b, Prim::And), value(varying_part(in.b, Prim::And)),
                    is_in_a_window(in)};
  const auto anywhere = [&] { return jit::load(place, value(offsets), guard); };
  const auto found = neighbours_.find(offsets);
  if (found != neighbours_.end() && found->second && in.b == kNone && can_load_neighbours(place))
    values_[id] = choose(
        found->second->are_close, Odds::Even,
        [&] { return load_neighbours(place, *found->second); }, anywhere);
  else
    values_[id] = anywhere();
  if (place.stride == 1 && offsets == kNone && in.b == kNone && in.type != Type::Bool)
    sources_.push_back({values_[id], place.address});
}

Value Accesses::source_of(const Value& value) const {
  const auto found = std::ranges::find(sources_, value.parts,
                                       [](const Source& source) { return source.value.parts; });
  return found == sources_.end() ? Value{} : found->address;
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
  sources_.clear();
  for (const auto& [first, channels] : waiting_) {
    const bool has_no_gaps = std::ranges::all_of(channels, &Value::operator bool);
    store_channels(group_place(at(first)), channels, has_no_gaps && can_bypass(at(first)));
  }
}

}  // namespace sinter::jit
