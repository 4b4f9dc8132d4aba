#include "jit/llvm/control.hpp"

#include <algorithm>

#include "jit/llvm/operators.hpp"

namespace sinter::jit {

void when(const Value& condition, Odds odds, const Statements& then, const Statements& otherwise) {
  Emitter& emitter = *condition.emitter;
  Block if_set = emitter.new_block("then"), after = emitter.new_block("endif");
  Block if_clear = otherwise ? emitter.new_block("else") : after;
  emitter.branch(condition, if_set, if_clear, odds);
  emitter.enter(if_set);
  then();
  emitter.jump(after);
  if (otherwise) {
    emitter.enter(if_clear);
    otherwise();
    emitter.jump(after);
  }
  emitter.enter(after);
}

Value choose(const Value& condition, Odds odds, const Computation& then,
             const Computation& otherwise) {
  Emitter& emitter = *condition.emitter;
  Value a, b;
  Block from_a = nullptr, from_b = nullptr;
  when(
      condition, odds,
      [&] {
        a = then();
        from_a = emitter.current_block();
      },
      [&] {
        b = otherwise();
        from_b = emitter.current_block();
      });
  return emitter.merge(a, from_a, b, from_b);
}

Value hoisted(const Value& source, const Computation& derive) {
  if (source.varying()) return derive();
  Value derived;
  source.emitter->beside(source, [&] { derived = derive(); });
  return derived;
}

void retry_if(const Value& condition) {
  Emitter& emitter = *condition.emitter;
  Block onward = emitter.new_block("usual");
  emitter.branch(condition, emitter.chunk.retry, onward, Odds::Rare);
  emitter.enter(onward);
}

Value rarely(const Value& mask, const Computation& usual, const Computation& careful) {
  Emitter& emitter = *mask.emitter;
  const Value needed = emitter.any(mask.varying() ? both(mask, emitter.chunk.active) : mask);
  if (!emitter.chunk.retry) return choose(needed, Odds::Rare, careful, usual);
  retry_if(needed);
  return usual();
}

void count_up(const Value& begin, const Value& end, const Value& increment,
              const std::function<void(const Value&)>& body, const Statements& between) {
  Emitter& emitter = *begin.emitter;
  const Variable counter = emitter.variable(begin);
  Block top = emitter.new_block("loop"), after = emitter.new_block("endloop");
  emitter.jump(top);
  emitter.enter(top);
  const Value index = emitter.read(counter);
  body(index);
  const Value next = index + increment;
  emitter.write(counter, next);
  Block again = between ? emitter.new_block("between") : top;
  emitter.branch(next < end, again, after, Odds::Usual);
  if (between) {
    emitter.enter(again);
    between();
    emitter.jump(top);
  }
  emitter.enter(after);
}

Value lane_by_lane(Emitter& emitter, std::initializer_list<Value> inputs, Type result_type,
                   const LaneBody& body) {
  const Shape shape = emitter.chunk.shape;
  const Value results = emitter.spill_area(0);
  emitter.store(emitter.broadcast(emitter.constant(result_type, 0), shape), results);
  for_each_lane(emitter, inputs, [&](const Value& lane, std::span<const Value> scalars) {
    emitter.store(body(lane, scalars), results + lane * size_of(result_type));
  });
  return emitter.load(result_type, shape, results);
}

void for_each_lane(Emitter& emitter, std::initializer_list<Value> inputs, const LaneAction& body,
                   int copies) {
  const Chunk chunk = emitter.chunk;
  const auto area = [&](size_t i) { return emitter.spill_area(static_cast<int>(i) + 1); };
  const std::span<const Value> all(inputs);
  for (size_t i = 0; i < all.size(); ++i)
    if (all[i].varying()) emitter.store(to_stored(all[i]), area(i));
  const auto run_lane = [&](const Value& lane) {
    std::vector<Value> scalars(inputs);
    for (size_t i = 0; i < scalars.size(); ++i) {
      if (!scalars[i].varying()) continue;
      const Type type = scalars[i].type;
      const Value address = area(i) + lane * size_of(type);
      scalars[i] = from_stored(emitter.load(stored_type(type), {}, address), type);
    }
    body(lane, scalars);
  };
  const Value count = chunk.size ? chunk.size : integer(emitter, chunk.shape.elements());
  const int step = chunk.size ? 1 : std::min(copies, chunk.shape.elements());
  count_up(integer(emitter, 0), count, integer(emitter, step), [&](const Value& first) {
    for (int k = 0; k < step; ++k) run_lane(first + k);
  });
}

Value to_stored(const Value& value) { return cast(value, stored_type(value.type)); }

Value from_stored(const Value& value, Type type) { return type == Type::Bool ? value != 0 : value; }

}  // namespace sinter::jit
