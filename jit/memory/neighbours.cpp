#include "jit/memory/neighbours.hpp"

#include "jit/llvm/control.hpp"
#include "jit/llvm/operators.hpp"

namespace sinter::jit {
namespace {

// The lanes of `words` that the low bits of `index` name.
Value permute(const Value& words, const Value& index) {
  const char* name =
      words.shape.lanes == 16 ? "llvm.x86.avx512.permvar.si.512" : "llvm.x86.avx2.permd";
  return words.emitter->intrinsic(name, Type::U32, {words, index});
}

Value first_lanes_of(const std::vector<Value>& firsts, int lanes) {
  std::vector<Value> parts;
  for (const Value& first : firsts) parts.push_back(first.emitter->broadcast(first, {lanes, 1}));
  return join(parts);
}

}  // namespace

bool can_load_neighbours(const Place& place) {
  return place.stride == 0 && size_of(place.type) <= 4 &&
         place.address.emitter->target.masks(stored_type(place.type));
}

std::optional<Neighbours> find_neighbours(const Value& offsets) {
  Emitter& emitter = *offsets.emitter;
  const Chunk chunk = emitter.chunk;
  const int lanes = chunk.shape.lanes;
  if (lanes < 8 || lanes > emitter.target.lanes_of(Type::U32)) return std::nullopt;
  Neighbours found;
  const Value shortest = emitter.before_widening(offsets);
  for (int k = 0; k < chunk.shape.parts; ++k)
    found.firsts.push_back(emitter.extract(shortest, k * lanes));
  const Value starts = first_lanes_of(found.firsts, lanes), distances = bits_of(shortest - starts);
  for (Value& first : found.firsts) first = cast(first, Type::I64);
  found.distances = cast(distances, Type::I32);
  const Value last_lane =
      chunk.size ? cast(chunk.size - 1, Type::I32) : integer(emitter, lanes - 1, Type::I32);
  const Value last =
      bitcast(permute(found.distances, emitter.broadcast(last_lane, chunk.shape)), Type::I32);
  Value is_far = (distances >= 2 * lanes) | (found.distances > last);
  // In 32 bits, the distance between the two ends of the range wraps around.
  if (shortest.type == Type::I32) is_far = is_far | (shortest < starts);
  found.are_close = ~emitter.any(both(is_far, chunk.active));
  found.fit_one_vector = ~emitter.any(last >= lanes);
  const Value numbers =
      join(std::vector(chunk.shape.parts, lane_numbers(emitter, Type::I32, {lanes, 1})));
  for (int half = 0; half < 2; ++half) found.masks[half] = numbers + (half * lanes - 1) - last < 0;
  return found;
}

Value load_neighbours(const Place& place, const Neighbours& neighbours) {
  Emitter& emitter = *place.address.emitter;
  const int lanes = emitter.chunk.shape.lanes, size = size_of(place.type);
  const Type bits = integer_type(size, false);
  const auto picked_from = [&](int half) {
    std::vector<Value> parts;
    for (int k = 0; const Value& first : neighbours.firsts)
      parts.push_back(emitter.load(bits, {lanes, 1}, place.address + (first + half * lanes) * size,
                                   neighbours.masks[half].part(k++)));
    return permute(cast(join(parts), Type::U32), neighbours.distances);
  };
  const Value low = picked_from(0);
  const Value words = choose(
      neighbours.fit_one_vector, Odds::Even, [&] { return low; },
      [&] { return select(neighbours.distances < lanes, low, picked_from(1)); });
  return from_stored(bitcast(cast(words, bits), stored_type(place.type)), place.type);
}

}  // namespace sinter::jit
