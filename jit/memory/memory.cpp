#include "jit/memory/memory.hpp"

#include <algorithm>

#include "jit/llvm/control.hpp"
#include "jit/llvm/operators.hpp"
#include "jit/memory/interleaving.hpp"
#include "kernel/analysis/strides.hpp"
#include "support/tuning.hpp"

namespace sinter::jit {
namespace {

Emitter& emitter_of(const Place& place) { return *place.address.emitter; }

Value all_lanes(Emitter& emitter, Shape shape) {
  return emitter.broadcast(emitter.constant(Type::Bool, 1), shape);
}

// The place of the same elements' stored form, `channel` elements on.
Place stored(const Place& place, int channel = 0) {
  return {stored_type(place.type), place.address + channel * size_of(place.type), place.stride,
          place.byte_stride};
}

// Each lane's distance from lane 0, in bytes.
Value distances(const Place& place) {
  Emitter& emitter = emitter_of(place);
  return lane_numbers(emitter, Type::I64, emitter.chunk.shape) * place.byte_stride;
}

Value reversed(const Value& value) {
  if (!value) return value;
  std::vector<int> indices(value.shape.lanes);
  for (int lane = 0; lane < value.shape.lanes; ++lane) indices[lane] = value.shape.lanes - 1 - lane;
  Value result = value.emitter->shuffle(value, indices);
  std::reverse(result.parts.begin(), result.parts.begin() + result.shape.parts);
  return result;
}

// For a stride of 1 or -1, the lowest address of the chunk and the order of its lanes there.
Value lowest_address(const Place& place) {
  if (place.stride > 0) return place.address;
  return place.address + place.byte_stride * (emitter_of(place).chunk.shape.elements() - 1);
}

Value in_memory_order(const Place& place, const Value& value) {
  return place.stride > 0 ? value : reversed(value);
}

Value load_scalar(Type type, const Value& address, const Value& predicate) {
  Emitter& emitter = *address.emitter;
  if (!predicate) return emitter.load(type, {}, address);
  constexpr std::byte kZero[8] = {};
  return emitter.load(type, {}, select(predicate, address, emitter.table(kZero)));
}

Value load_unrolled(Type type, Shape shape, const std::function<Value(int)>& address_of) {
  std::vector<Value> parts, scalars(shape.lanes);
  for (int k = 0; k < shape.parts; ++k) {
    for (int lane = 0; lane < shape.lanes; ++lane)
      scalars[lane] = load_scalar(type, address_of(k * shape.lanes + lane), {});
    parts.push_back(scalars[0].emitter->assemble(scalars));
  }
  return join(parts);
}

// An I64. Moves out of a vector register are scarce, so I32s make them in pairs.
Value offset_of_lane(const Value& offsets, int lane) {
  Emitter& emitter = *offsets.emitter;
  if (offsets.type == Type::I64) return emitter.extract(offsets, lane);
  const int lanes = offsets.shape.lanes;
  const Value pairs = emitter.reinterpret(offsets.part(lane / lanes), Type::I64);
  const Value pair = emitter.extract(pairs, lane % lanes / 2);
  return lane % 2 ? pair >> 32 : cast(cast(pair, Type::I32), Type::I64);
}

Value load_scattered(const Place& place, const Value& offsets, const Value& predicate) {
  Emitter& emitter = emitter_of(place);
  const Chunk chunk = emitter.chunk;
  const Value mask = both(predicate, chunk.active);
  const Value bytes = offsets ? offsets * size_of(place.type) : integer(emitter, 0);
  if (mask && emitter.target.gathers(place.type))
    return emitter.gather(place.type, distances(place) + bytes + place.address, mask);
  if (!predicate && chunk.shape.elements() <= tuning::kMaxUnrolledLanes) {
    // Lanes that are not in use read the first one's element again.
    Value own = offsets ? emitter.before_widening(offsets) : bytes;
    if (mask && own.varying()) own = select(mask, own, emitter.extract(own, 0));
    return load_unrolled(place.type, chunk.shape, [&](int lane) {
      const Value step = place.byte_stride * lane;
      return place.address + offset_of_lane(own, lane) * size_of(place.type) +
             (mask && place.stride != 0 ? select(chunk.size > lane, step, 0) : step);
    });
  }
  return lane_by_lane(
      emitter, {bytes, predicate}, place.type, [&](const Value& lane, std::span<const Value> x) {
        return load_scalar(place.type, place.address + lane * place.byte_stride + x[0], x[1]);
      });
}

Value load_consecutive(const Place& place, const Value& predicate) {
  Emitter& emitter = emitter_of(place);
  const Value mask = both(predicate, emitter.chunk.active);
  const auto masked_by = [&](const Value& lanes) {
    return in_memory_order(place,
                           emitter.load(place.type, emitter.chunk.shape, lowest_address(place),
                                        in_memory_order(place, lanes)));
  };
  if (!mask || emitter.target.masks(place.type)) return masked_by(mask);
  return choose(
      emitter.any(~mask), Odds::Even, [&] { return load_scattered(place, {}, predicate); },
      [&] { return masked_by({}); });
}

// Whether any lane is to be read.
Value is_needed(const Guard& guard) {
  if (!guard.lanes) return guard.uniform;
  Emitter& emitter = *guard.lanes.emitter;
  return both(guard.uniform, emitter.any(both(guard.lanes, emitter.chunk.active)));
}

// A dense chunk that is not needed reads zeros in the place of memory, and so takes no branch.
Place or_zeros(Place place, const Value& needed) {
  if (!needed) return place;
  Emitter& emitter = emitter_of(place);
  const std::vector<std::byte> zeros(size_t{1} * emitter.chunk.shape.elements() * place.stride *
                                     size_of(place.type));
  place.address = select(needed, place.address, emitter.table(zeros));
  return place;
}

// Even with no lane set, a masked load is very slow where no memory is mapped.
Value load_stored(const Place& place, const Value& offsets, const Guard& guard) {
  Emitter& emitter = emitter_of(place);
  const Value needed = guard.stays_near && place.stride != 0 ? guard.uniform : is_needed(guard);
  if (!offsets && place.stride == 0) {
    const Value element = load_scalar(place.type, place.address, needed);
    return guard.lanes ? select(guard.lanes, element, 0) : element;
  }
  if (!offsets && place.stride == 1) return load_consecutive(or_zeros(place, needed), guard.lanes);
  if (!offsets && kernel::is_dense(place.stride) && can_interleave(place, 1))
    return load_interleaved(or_zeros(place, needed), 1, guard.lanes)[0];
  const auto load_lanes = [&] {
    return offsets || place.stride != -1 ? load_scattered(place, offsets, guard.lanes)
                                         : load_consecutive(place, guard.lanes);
  };
  if (!needed) return load_lanes();
  return choose(needed, Odds::Even, load_lanes, [&] { return emitter.constant(place.type, 0); });
}

void store_scattered(const Place& place, const Value& value) {
  Emitter& emitter = emitter_of(place);
  const Chunk chunk = emitter.chunk;
  if (emitter.target.gathers(place.type))
    return emitter.scatter(value, distances(place) + place.address,
                           chunk.active ? chunk.active : all_lanes(emitter, chunk.shape));
  if (chunk.active || chunk.shape.elements() > tuning::kMaxUnrolledLanes)
    return for_each_lane(emitter, {value}, [&](const Value& lane, std::span<const Value> x) {
      emitter.store(x[0], place.address + lane * place.byte_stride);
    });
  for (int lane = 0; lane < chunk.shape.elements(); ++lane)
    emitter.store(emitter.extract(value, lane), place.address + place.byte_stride * lane);
}

// The lanes in use, which are not all, in pieces of a power of two. AVX2's masked stores are slower
// on some CPUs, and other targets have none.
void store_in_pieces(const Place& place, const Value& value) {
  Emitter& emitter = emitter_of(place);
  const Value size = emitter.chunk.size, whole = emitter.spill_area(0);
  emitter.store(value, whole);
  for (int lanes = value.shape.elements() / 2; lanes > 0; lanes /= 2)
    when((size & lanes) != 0, Odds::Even, [&] {
      const Value offset = (size & (-2 * lanes)) * size_of(place.type);
      const Shape piece = lanes > 1 ? Shape{lanes, 1} : Shape{};
      emitter.store(emitter.load(place.type, piece, whole + offset), place.address + offset);
    });
}

void store_consecutive(const Place& place, const Value& value, bool past_cache) {
  Emitter& emitter = emitter_of(place);
  const Chunk chunk = emitter.chunk;
  const auto masked_by = [&](const Value& lanes) {
    emitter.store(in_memory_order(place, value), lowest_address(place),
                  in_memory_order(place, lanes));
  };
  if (past_cache) {
    const int lanes = std::min(emitter.target.lanes_of(place.type), chunk.shape.elements());
    return emitter.stream(emitter.regroup(value, std::max(lanes, chunk.shape.lanes)),
                          place.address);
  }
  if (!chunk.active || emitter.target.is_avx512()) return masked_by(chunk.active);
  const auto partly = [&] {
    place.stride > 0 ? store_in_pieces(place, value) : store_scattered(place, value);
  };
  when(chunk.size == chunk.shape.elements(), Odds::Even, [&] { masked_by({}); }, partly);
}

}  // namespace

Value gather_all(Type type, const Value& address, const Value& offsets) {
  Emitter& emitter = *address.emitter;
  if (!offsets.varying()) return emitter.load(type, {}, address + offsets);
  return load_unrolled(type, offsets.shape,
                       [&](int lane) { return address + emitter.extract(offsets, lane); });
}

Value load(const Place& place, const Value& offsets, const Guard& guard) {
  return from_stored(load_stored(stored(place), offsets, guard), place.type);
}

std::vector<Value> load_channels(const Place& place, unsigned wanted) {
  const bool shuffles = can_interleave(place, wanted);
  std::vector<Value> channels =
      shuffles ? load_interleaved(stored(place), wanted) : std::vector<Value>(place.stride);
  for (int k = 0; k < place.stride; ++k) {
    if (!(wanted >> k & 1)) continue;
    if (!shuffles) channels[k] = load_scattered(stored(place, k), {}, {});
    channels[k] = from_stored(channels[k], place.type);
  }
  return channels;
}

void store_channels(const Place& place, std::span<const Value> channels, bool past_cache) {
  Emitter& emitter = emitter_of(place);
  if (place.stride == 0)
    return emitter.store(emitter.extract(to_stored(channels[0]), 0), place.address);
  unsigned given = 0;
  std::vector<Value> values;
  for (const Value& channel : channels) {
    given |= (channel ? 1U : 0U) << values.size();
    const Value value = channel ? channel : emitter.constant(place.type, 0);
    values.push_back(emitter.broadcast(to_stored(value), emitter.chunk.shape));
  }
  if (std::abs(place.stride) == 1) return store_consecutive(stored(place), values[0], past_cache);
  if (values.size() > 1 && can_interleave(place, given))
    return store_interleaved(stored(place), values, given, past_cache);
  for (int k = 0; k < std::ssize(values); ++k)
    if (given >> k & 1) store_scattered(stored(place, k), values[k]);
}

}  // namespace sinter::jit
