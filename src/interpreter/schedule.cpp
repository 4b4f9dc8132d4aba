#include "interpreter/schedule.hpp"

#include <algorithm>

#include "interpreter/folding.hpp"
#include "kernel/analysis/strides.hpp"
#include "kernel/analysis/uses.hpp"
#include "support/tuning.hpp"

namespace sinter::interpreter {
namespace {

using namespace kernel;

class Scheduler {
 public:
  explicit Scheduler(const IndexedProgram& program) : program_(program), code_(program.code) {}

  std::vector<Placement> run() && {
    const Id size = program_.size();
    const std::vector<int> users = count_users(program_);
    places_.reserve(size);
    for (Id id = 0; id < size; ++id) survey(id, users[id]);
    for (Id id = size; id-- > 0;) form_chain(id);
    for (const Id id : accesses_) group_channels(id);
    for (Id id = 0; id < size; ++id) extend_lives(id);
    for (const Id id : variable_uses_)
      if (code_[id].prim == Prim::Read) read_in_variable(id);
    for (const Id id : variable_uses_)
      if (code_[id].prim == Prim::Assign) compute_in_variable(id);
    // Loads choose first, since one Store that is brought forward can cost many of them a copy.
    for (const Id id : accesses_)
      if (code_[id].prim == Prim::Load) read_in_place(id);
    for (const Id id : accesses_)
      if (code_[id].prim == Prim::Store) write_in_place(id);
    return std::move(places_);
  }

 private:
  void survey(Id id, int users) {
    const Instruction& in = code_[id];
    places_.push_back({.home = id, .host = id, .users = users, .last_use = id});
    if (is_access(in)) accesses_.push_back(id);
    if (in.prim == Prim::Read || in.prim == Prim::Assign) variable_uses_.push_back(id);
    if (is_access(in) || in.prim == Prim::Position || in.prim == Prim::Scatter)
      places_[id].lane_stride = lane_stride_of(program_, id);
    if (keeps_bits(in)) places_[id].home = places_[in.a].home;
  }

  bool keeps_bits(const Instruction& in) const {
    if (in.prim == Prim::Total) return !is_across_lanes(in.a);
    if (in.prim != Prim::Convert) return in.prim == Prim::Bitcast;
    const Type from = code_[in.a].type;
    return from == in.type || (size_of(from) == size_of(in.type) && in.type != Type::Bool &&
                               !is_float(from) && !is_float(in.type));
  }

  bool is_across_lanes(Id id) const {
    return code_[id].prim == Prim::Accumulate &&
           code_[program_.holder_of(id)].prim == Prim::VectorLoop;
  }

  bool can_link(Id id) const {
    const Instruction& in = code_[id];
    return in.varying && is_float(in.type) && link_of(in, in.a) && !is_across_lanes(id) &&
           state_of(program_, id) == kNone;
  }

  // The later operand that nothing else needs.
  Id feeder_of(Id link) const {
    const Instruction& in = code_[link];
    if (in.a == in.b && in.prim != Prim::Mul) return kNone;
    for (const Id id : {std::max(in.a, in.b), std::min(in.a, in.b)})
      if (id != kNone && can_link(id) && code_[id].prim != Prim::Accumulate &&
          places_[id].users == 1 && program_.holder_of(id) == program_.holder_of(link))
        return id;
    return kNone;
  }

  // A chain runs where its last link stands, so all of its operands are held until then.
  void form_chain(Id last) {
    if (places_[last].host != last || !can_link(last)) return;
    std::vector<Id> held;
    for (Id link = last; held.size() < tuning::kMaxChainOperands;) {
      const Id feeder = places_[link].feeder = feeder_of(link);
      if (feeder == kNone) return;
      for (const Id id : {code_[link].a, code_[link].b})
        if (id != kNone && id != feeder && code_[id].varying && std::ranges::count(held, id) == 0)
          held.push_back(id);
      places_[feeder].host = last;
      link = feeder;
    }
  }

  // Whether it has one address for each lane, at a stride that does not depend on the lane.
  bool is_regular(Id access) const {
    const Instruction& in = code_[access];
    return (in.a == kNone || !code_[in.a].varying) && (in.prim == Prim::Store || in.b == kNone);
  }

  bool conflict(Id x, Id y) const {
    const Instruction &a = code_[x], &b = code_[y];
    if (a.prim == Prim::Load && b.prim == Prim::Load) return false;
    return a.slot == b.slot || (program_.operands[a.slot].role != Operand::Role::Scratch &&
                                program_.operands[b.slot].role != Operand::Role::Scratch);
  }

  // Whether an access that must keep its order with `access` runs strictly between the two points.
  bool conflict_between(Id access, Id from, Id to) const {
    return std::ranges::any_of(accesses_, [&](Id other) {
      return places_[other].host > from && places_[other].host < to && conflict(access, other);
    });
  }

  // Shuffling whole vectors touches every channel, so all must be named. `lowest` names the first.
  void group_channels(Id lowest) {
    const int count = places_[lowest].lane_stride;
    if (count < 2 || count > kMaxChannels) return;
    std::vector<Id> group;
    for (int channel = 0; channel < count; ++channel) {
      const auto found = std::ranges::find_if(
          accesses_, [&](Id other) { return is_free_channel(other, lowest, channel); });
      if (found == accesses_.end()) return;
      group.push_back(*found);
    }
    const auto [first, last] = std::ranges::minmax(group);
    for (const Id other : accesses_)
      if (other > first && other < last && conflict(lowest, other) &&
          std::ranges::count(group, other) == 0)
        return;
    const Id host = code_[lowest].prim == Prim::Load ? first : last;
    for (const Id member : group) places_[member].host = host;
    std::ranges::copy(group, places_[host].guests);
  }

  bool is_free_channel(Id id, Id lowest, int channel) const {
    const Instruction &in = code_[id], &model = code_[lowest];
    return in.prim == model.prim && in.slot == model.slot && in.a == model.a &&
           in.immediate == model.immediate + channel && is_regular(id) &&
           program_.holder_of(id) == program_.holder_of(lowest) && places_[id].host == id &&
           places_[id].guests[0] == kNone;
  }

  void extend_lives(Id id) {
    const Instruction& in = code_[id];
    if (in.prim == Prim::End) return;
    if (in.prim == Prim::Accumulate) places_[id].last_use = program_.end_of(program_.holder_of(id));
    for (const Id operand : {in.a, in.b, in.c})
      if (operand != kNone) keep_until(places_[operand].home, places_[id].host);
  }

  void keep_until(Id value, Id user) {
    Id& last_use = places_[value].last_use;
    last_use = std::max(last_use, needed_until(program_, value, user));
  }

  // Whether the variable is assigned to strictly between the two points.
  bool assigned_between(Id variable, Id from, Id to) const {
    return std::ranges::any_of(variable_uses_, [&](Id id) {
      return code_[id].prim == Prim::Assign && code_[id].a == variable && id > from && id < to;
    });
  }

  void keep_in_variable(Id value, Id variable) {
    places_[value].variable = variable;
    keep_until(variable, places_[value].last_use);
  }

  void read_in_variable(Id read) {
    const Id variable = code_[read].a;
    if (!assigned_between(variable, read, places_[read].last_use)) keep_in_variable(read, variable);
  }

  // That moves the Assign up to the computation, so nothing may need the old contents after it.
  void compute_in_variable(Id assign) {
    const Id variable = code_[assign].a, value = places_[code_[assign].b].home;
    if (value < variable || !is_computed_for(value, assign) || state_of(program_, value) != kNone ||
        code_[value].varying != code_[variable].varying ||
        assigned_between(variable, value, assign) ||
        assigned_between(variable, assign, places_[value].last_use))
      return;
    for (Id id = variable + 1; id < assign; ++id) {
      if (places_[id].variable == variable && places_[id].last_use > value) return;
      if (id > value && code_[id].prim == Prim::Read && code_[id].a == variable) return;
    }
    keep_in_variable(value, variable);
  }

  // Whether the value's command runs once for each time that `user` does, and is still free to put
  // its result anywhere.
  bool is_computed_for(Id value, Id user) const {
    return is_arithmetic(code_[value].prim) &&
           program_.holder_of(value) == program_.holder_of(user) &&
           places_[value].memory == kNone && places_[value].variable == kNone;
  }

  void read_in_place(Id load) {
    Placement& place = places_[load];
    if (place.lane_stride != 1 || !is_regular(load)) return;
    // A Bool is read once, where it stands, to be made 0 or 1.
    if (code_[load].type == Type::Bool || !conflict_between(load, load, place.last_use))
      place.memory = load;
  }

  // Computing a value in its output moves the Store up to the computation, and leaves the value
  // open to later Stores.
  void write_in_place(Id store) {
    const Instruction& in = code_[store];
    const Id value = places_[in.b].home;
    Placement& place = places_[value];
    if (places_[store].lane_stride != 1 || in.a > value || !code_[value].varying ||
        !is_computed_for(value, store))
      return;
    if (conflict_between(store, value, store) || conflict_between(store, store, place.last_use))
      return;
    for (Id other = 0; other < value; ++other) {
      const Placement& earlier = places_[other];
      if (earlier.memory != kNone && earlier.last_use > value && conflict(store, earlier.memory))
        return;
    }
    place.memory = store;
  }

  const IndexedProgram& program_;
  const std::span<const Instruction> code_;
  std::vector<Placement> places_;
  std::vector<Id> accesses_;
  std::vector<Id> variable_uses_;  // the Reads and Assigns
};

}  // namespace

std::vector<Placement> schedule(const IndexedProgram& program) { return Scheduler(program).run(); }

Prim primitive_of(Combine combine) {
  constexpr Prim kByCombine[] = {Prim::Add, Prim::Mul, Prim::Min, Prim::Max};
  return kByCombine[static_cast<int>(combine)];
}

std::optional<Link> link_of(const Instruction& in, Id value) {
  const bool first = in.a == value, accumulates = in.prim == Prim::Accumulate;
  switch (accumulates ? primitive_of(combine_of(in)) : in.prim) {
    case Prim::Add: return Link::Add;
    case Prim::Sub: return first ? Link::Subtract : Link::SubtractFrom;
    case Prim::Mul: return in.a == in.b ? Link::Square : Link::Multiply;
    case Prim::Div: return first ? Link::Divide : Link::DivideInto;
    case Prim::Min: return accumulates ? Link::Least : first ? Link::Min : Link::MinAfter;
    case Prim::Max: return accumulates ? Link::Greatest : first ? Link::Max : Link::MaxAfter;
    case Prim::MinOrNan: return first ? Link::MinOrNan : Link::MinOrNanAfter;
    case Prim::MaxOrNan: return first ? Link::MaxOrNan : Link::MaxOrNanAfter;
    case Prim::Sqrt: return Link::Sqrt;
    case Prim::Neg: return Link::Neg;
    case Prim::Abs: return Link::Abs;
    default: break;
  }
  if (calls(in, Function::round_to_bfloat16)) return Link::RoundToBFloat16;
  return std::nullopt;
}

}  // namespace sinter::interpreter
