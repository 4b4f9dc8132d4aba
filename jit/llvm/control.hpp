// Branches and loops in generated code.
#pragma once

#include <functional>

#include "jit/llvm/emitter.hpp"

namespace sinter::jit {

using Statements = std::function<void()>;
using Computation = std::function<Value()>;

/// The condition is a scalar in these two.
void when(const Value& condition, Odds odds, const Statements& then,
          const Statements& otherwise = {});
Value choose(const Value& condition, Odds odds, const Computation& then,
             const Computation& otherwise);

/// What `derive`, which must not branch, makes of `source`. For a scalar it is written where that
/// is defined, and so outside loops.
Value hoisted(const Value& source, const Computation& derive);

/// Leaves the chunk, which can be retried, if the scalar `condition` holds.
void retry_if(const Value& condition);

/// `careful` if `mask` is set in any lane in use, else `usual`. If the chunk can be retried, that
/// takes the place of `careful`.
Value rarely(const Value& mask, const Computation& usual, const Computation& careful);

/// Runs `body` on a counter from `begin` up to `end`, and at least once. `between` runs between
/// two trips.
void count_up(const Value& begin, const Value& end, const Value& increment,
              const std::function<void(const Value&)>& body, const Statements& between = {});

/// These take a lane's number and its scalars of the inputs.
using LaneAction = std::function<void(const Value&, std::span<const Value>)>;
using LaneBody = std::function<Value(const Value&, std::span<const Value>)>;

/// A loop over the chunk's lanes in use, for what the target cannot do with vectors. In a whole
/// chunk it is unrolled `copies` times, a power of two.
void for_each_lane(Emitter& emitter, std::initializer_list<Value> inputs, const LaneAction& body,
                   int copies = 1);
/// The same with results, which are not Bool. The other lanes are 0.
Value lane_by_lane(Emitter& emitter, std::initializer_list<Value> inputs, Type result_type,
                   const LaneBody& body);

/// Bools as they are in memory, and back. Other types are unchanged.
Value to_stored(const Value& value);
Value from_stored(const Value& value, Type type);
inline Type stored_type(Type type) { return type == Type::Bool ? Type::U8 : type; }

}  // namespace sinter::jit
