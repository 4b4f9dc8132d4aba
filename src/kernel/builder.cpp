#include "kernel/builder.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "kernel/analysis/instructions.hpp"
#include "support/check.hpp"

namespace sinter::kernel {

Type Value::type() const { return (*builder)[*this].type; }

size_t Builder::Hash::operator()(const Instruction& in) const {
  uint64_t h = in.immediate;
  for (const int64_t part :
       {int64_t{static_cast<int>(in.prim) << 24 | static_cast<int>(in.type) << 16 | in.slot},
        int64_t{in.a}, int64_t{in.b}, int64_t{in.c}})
    h = std::rotl(h * 0x9e3779b97f4a7c15, 29) + static_cast<uint64_t>(part);
  return h;
}

Builder::Builder(int axis_count) : scopes_{{kNone, -1, {}}} {
  program_.axis_count = static_cast<uint16_t>(axis_count);
}

int Builder::add_operand(Operand operand) {
  SINTER_ASSERT(operand.strides.size() == program_.axis_count);
  program_.operands.push_back(std::move(operand));
  return static_cast<int>(program_.operands.size()) - 1;
}

Value Builder::append(const Instruction& instruction, int scope) {
  const auto id = static_cast<Id>(pool_.size());
  pool_.push_back({instruction, scope});
  scopes_[scope].code.push_back(id);
  return {this, id};
}

// Open scopes are numbered from the outside in, so the largest number is the innermost.
Value Builder::shared(Instruction instruction, int scope) {
  for (const Id operand : {instruction.a, instruction.b, instruction.c}) {
    if (operand == kNone) continue;
    SINTER_ASSERT(in_scope({this, operand}));
    scope = std::max(scope, pool_[operand].scope);
    instruction.varying |= pool_[operand].instruction.varying;
  }
  const auto [entry, fresh] = known_.try_emplace(instruction, kNone);
  if (fresh || pool_[entry->second].scope != scope) entry->second = append(instruction, scope).id;
  return {this, entry->second};
}

Value Builder::pinned(const Instruction& instruction) {
  for (const Id operand : {instruction.a, instruction.b})
    SINTER_ASSERT(operand == kNone || in_scope({this, operand}));
  return append(instruction, current_);
}

bool Builder::in_vector_loop() const {
  for (int s = current_; s > 0; s = scopes_[s].parent)
    if (pool_[scopes_[s].loop].instruction.varying) return true;
  return false;
}

Value Builder::bits(Type type, uint64_t bits) {
  const uint64_t mask = type == Type::Bool ? 1 : ~uint64_t{0} >> (64 - 8 * size_of(type));
  return shared({.prim = Prim::Constant, .type = type, .immediate = bits & mask});
}

Value Builder::constant(Type type, double number) {
  if (type == Type::F64) return bits(type, std::bit_cast<uint64_t>(number));
  if (type == Type::F32) return bits(type, std::bit_cast<uint32_t>(static_cast<float>(number)));
  if (type == Type::Bool) return bits(type, number != 0);
  return bits(type, static_cast<uint64_t>(static_cast<int64_t>(number)));
}

Value Builder::scalar(Type type, int index) {
  program_.scalar_count = std::max(program_.scalar_count, static_cast<uint16_t>(index + 1));
  return shared({.prim = Prim::Scalar, .type = type, .immediate = static_cast<uint64_t>(index)});
}

Value Builder::extent(int axis) {
  return shared({.prim = Prim::Extent, .type = Type::I64, .slot = static_cast<uint16_t>(axis)});
}

Value Builder::compute(Prim prim, Type type, Value a, Value b, Value c) {
  const bool converts = prim >= Prim::Convert && prim <= Prim::PackBFloat16;
  const bool compares = prim >= Prim::Eq && prim <= Prim::Le;
  if (prim == Prim::Select)
    SINTER_ASSERT(a.type() == Type::Bool && b.type() == type);
  else if (!converts)
    SINTER_ASSERT((compares || a.type() == type) && (!b || b.type() == a.type()));
  SINTER_ASSERT(!c || c.type() == type);
  if ((prim == Prim::Convert || prim == Prim::Bitcast) && a.type() == type) return a;
  if (const Instruction& inner = (*this)[a]; prim == Prim::Bitcast && inner.prim == prim)
    return compute(prim, type, {this, inner.a});
  return shared({.prim = prim, .type = type, .a = a.id, .b = b.id, .c = c.id});
}

Value Builder::call(Function function, Value a, Value b) {
  SINTER_ASSERT(!b || b.type() == a.type());
  return shared({.prim = Prim::Call,
                 .type = a.type(),
                 .a = a.id,
                 .b = b.id,
                 .immediate = static_cast<uint64_t>(function)});
}

// An access belongs to the innermost loop that moves it; scratch changes, so it stays where it is.
Value Builder::access(Instruction instruction) {
  const Operand& operand = program_.operands[instruction.slot];
  instruction.type = operand.type;
  const bool stays = instruction.prim == Prim::Store || operand.role == Operand::Role::Scratch;
  int scope = stays ? current_ : 1;
  for (int s = current_; s > 0; s = scopes_[s].parent) {
    const Instruction& loop = pool_[scopes_[s].loop].instruction;
    if (loop.slot == kNoAxis || operand.strides[loop.slot] == 0) continue;
    scope = std::max(scope, s);
    instruction.varying |= loop.varying;
  }
  return shared(instruction, scope);
}

Value Builder::load(int slot, int channel, Value offset, Value predicate) {
  return access({.prim = Prim::Load,
                 .slot = static_cast<uint16_t>(slot),
                 .a = offset.id,
                 .b = predicate.id,
                 .immediate = static_cast<uint64_t>(channel)});
}

void Builder::store(int slot, Value value, int channel, Value offset) {
  SINTER_ASSERT(value.type() == program_.operands[slot].type);
  access({.prim = Prim::Store,
          .slot = static_cast<uint16_t>(slot),
          .a = offset.id,
          .b = value.id,
          .immediate = static_cast<uint64_t>(channel)});
}

void Builder::scatter(int slot, Combine how, Value value, Value offset) {
  SINTER_ASSERT(value.type() == program_.operands[slot].type);
  pinned({.prim = Prim::Scatter,
          .type = value.type(),
          .varying = in_vector_loop(),
          .slot = static_cast<uint16_t>(slot),
          .a = offset.id,
          .b = value.id,
          .immediate = static_cast<uint64_t>(how)});
}

Value Builder::position(int slot) {
  return access({.prim = Prim::Position, .slot = static_cast<uint16_t>(slot)});
}

void Builder::fault(Value condition, Value culprit, int bit) {
  SINTER_ASSERT(condition.type() == Type::Bool && culprit.type() == Type::I64);
  shared({.prim = Prim::Fault,
          .a = condition.id,
          .b = culprit.id,
          .immediate = static_cast<uint64_t>(bit)},
         1);
}

Value Builder::variable(Value initial) {
  return pinned({.prim = Prim::Variable,
                 .type = initial.type(),
                 .varying = in_vector_loop(),
                 .a = initial.id});
}

Value Builder::read(Value variable) {
  const Instruction& place = (*this)[variable];
  SINTER_ASSERT(place.prim == Prim::Variable);
  return pinned(
      {.prim = Prim::Read, .type = place.type, .varying = place.varying, .a = variable.id});
}

void Builder::assign(Value variable, Value value) {
  const Instruction& place = (*this)[variable];
  SINTER_ASSERT(place.prim == Prim::Variable && place.type == value.type() &&
                place.varying == in_vector_loop());
  pinned({.prim = Prim::Assign,
          .type = place.type,
          .varying = place.varying,
          .a = variable.id,
          .b = value.id});
}

// The loop joins its parent's code only when it ends, after all that was hoisted out of it.
Value Builder::begin(Instruction loop) {
  loop.type = Type::I64;
  const auto id = static_cast<Id>(pool_.size());
  scopes_.push_back({id, current_, {}});
  current_ = static_cast<int>(scopes_.size()) - 1;
  pool_.push_back({loop, current_});
  return {this, id};
}

Value Builder::begin_loop(int axis, Value begin, Value end, Value increment) {
  return this->begin({.prim = Prim::Loop,
                      .slot = static_cast<uint16_t>(axis),
                      .a = begin.id,
                      .b = end.id,
                      .c = increment.id});
}

Value Builder::begin_vector_loop(int axis, Value begin, Value end, int few_lanes) {
  return this->begin({.prim = Prim::VectorLoop,
                      .varying = true,
                      .slot = static_cast<uint16_t>(axis),
                      .a = begin.id,
                      .b = end.id,
                      .immediate = static_cast<uint64_t>(few_lanes)});
}

Value Builder::accumulate(Combine combine, Value term) {
  return shared({.prim = Prim::Accumulate,
                 .type = term.type(),
                 .a = term.id,
                 .immediate = static_cast<uint64_t>(combine)},
                current_);
}

void Builder::end_loop() {
  Scope& scope = scopes_[current_];
  scope.open = false;
  current_ = scope.parent;
  scopes_[current_].code.push_back(scope.loop);
  const bool folds_lanes = pool_[scope.loop].instruction.varying;
  for (const Id id : scope.code) {
    const Instruction in = pool_[id].instruction;
    if (in.prim != Prim::Accumulate) continue;
    const Value total = append(
        {.prim = Prim::Total, .type = in.type, .varying = in.varying && !folds_lanes, .a = id},
        current_);
    pool_[id].total = total.id;
  }
}

Value Builder::total(Value accumulator) { return {this, pool_[accumulator.id].total}; }

bool Builder::has_effect(const Instruction& in, bool faults_only) const {
  if (in.prim != Prim::Store && in.prim != Prim::Scatter) return in.prim == Prim::Fault;
  return !faults_only || program_.operands[in.slot].role != Operand::Role::Output;
}

// Everything refers to earlier entries, so a backward sweep finds all that is needed, except that
// a Variable needs its Assigns, which come later. A sweep that finds a new one is repeated.
std::vector<bool> Builder::needed(bool faults_only) const {
  std::vector<bool> keep(pool_.size());
  keep[scopes_[1].loop] = true;
  for (bool again = true; std::exchange(again, false);) {
    for (size_t id = pool_.size(); id-- > 0;) {
      const auto& [in, scope, total] = pool_[id];
      if (has_effect(in, faults_only) || (in.prim == Prim::Assign && keep[in.a])) keep[id] = true;
      if (!keep[id]) continue;
      again |= in.prim == Prim::Read && !keep[in.a];
      const Id enclosing = scopes_[is_loop(in) ? scopes_[scope].parent : scope].loop;
      for (const Id used : {in.a, in.b, in.c, enclosing})
        if (used != kNone) keep[used] = true;
    }
  }
  return keep;
}

// Numbers the entries in the order in which accesses and loops come to need them, operands first.
std::vector<int> Builder::order_of_use(const std::vector<bool>& keep) const {
  std::vector<int> rank(pool_.size());
  std::vector<Id> path;
  int count = 0;
  for (Id root = 0; root < std::ssize(pool_); ++root) {
    if (keep[root] && !is_pure(pool_[root].instruction)) path.push_back(root);
    while (!path.empty()) {
      const Instruction& in = pool_[path.back()].instruction;
      const Id operands[] = {in.a, in.b, in.c};
      const Id* next =
          std::ranges::find_if(operands, [&](Id id) { return id != kNone && !rank[id]; });
      if (next != std::end(operands)) {
        path.push_back(*next);
      } else {
        rank[path.back()] = ++count;
        path.pop_back();
      }
    }
  }
  return rank;
}

// C++ leaves open which operand of `a * b + c * d` is built first, and compilers and targets
// differ. Sorting each stretch of arithmetic gives every build the same program, so that a bundle
// recorded with one serves the others.
std::vector<Id> Builder::arranged(const Scope& scope, const std::vector<int>& rank) const {
  std::vector<Id> code = scope.code;
  std::erase_if(code, [&](Id id) { return !rank[id]; });
  const auto can_move = [&](Id id) { return is_pure(pool_[id].instruction); };
  for (auto last = code.begin(); last != code.end();) {
    const auto first = std::find_if(last, code.end(), can_move);
    last = std::find_if_not(first, code.end(), can_move);
    std::sort(first, last, [&](Id a, Id b) { return rank[a] < rank[b]; });
  }
  return code;
}

Program Builder::finish(bool faults_only) const {
  SINTER_ASSERT(current_ == 0 && scopes_.size() > 1);
  const std::vector<int> rank = order_of_use(needed(faults_only));
  std::vector<Id> placed(pool_.size(), kNone);
  Program program = program_;
  const auto emit = [&](auto& self, const Scope& scope) -> void {
    for (const Id id : arranged(scope, rank)) {
      Instruction in = pool_[id].instruction;
      for (Id* operand : {&in.a, &in.b, &in.c})
        if (*operand != kNone) *operand = placed[*operand];
      placed[id] = static_cast<Id>(program.code.size());
      program.code.push_back(in);
      if (!is_loop(in)) continue;
      self(self, scopes_[pool_[id].scope]);
      program.code.push_back({.prim = Prim::End, .a = placed[id]});
    }
  };
  emit(emit, scopes_[0]);
  return program;
}

}  // namespace sinter::kernel
