#include "jit/memory/interleaving.hpp"

#include "jit/llvm/operators.hpp"

namespace sinter::jit {
namespace {

Emitter& emitter_of(const Place& place) { return *place.address.emitter; }

bool wants_all(const Place& place, unsigned wanted) { return wanted == (1U << place.stride) - 1; }

Value part_address(const Place& place, int part) {
  return place.address + place.byte_stride * (part * emitter_of(place).chunk.shape.lanes);
}

template <class Source>
Value shuffled(const Value& value, int lanes, Source source) {
  std::vector<int> indices(lanes);
  for (int lane = 0; lane < lanes; ++lane) indices[lane] = source(lane);
  return value.emitter->shuffle(value, indices);
}

// How a part's memory is moved. AVX-512 takes it as one masked vector if it fits a register.
Shape memory_shape(const Place& place) {
  const Emitter& emitter = emitter_of(place);
  const int lanes = emitter.chunk.shape.lanes, length = lanes * place.stride;
  if (emitter.target.is_avx512() && length <= emitter.target.lanes_of(place.type))
    return {static_cast<int>(std::bit_ceil(static_cast<unsigned>(length))), 1};
  return {lanes, place.stride};
}

// The elements of `memory_shape` that belong to the `wanted` channels of lanes in use, unless all
// do.
Value mask_of(const Place& place, unsigned wanted) {
  Emitter& emitter = emitter_of(place);
  const Chunk chunk = emitter.chunk;
  const Shape shape = memory_shape(place);
  const int length = chunk.shape.lanes * place.stride;
  Value mask;
  if (!wants_all(place, wanted) || (shape.elements() > length && !chunk.size)) {
    std::vector<uint64_t> bits(shape.elements());
    for (int i = 0; i < length; ++i) bits[i] = wanted >> (i % place.stride) & 1;
    mask = emitter.regroup(emitter.constants(Type::Bool, bits), shape.lanes);
  }
  return chunk.size ? both(mask, first_lanes(chunk.size * place.stride, shape)) : mask;
}

// The elements of `memory_shape` that belong to the `lanes` of one part.
Value spread(const Place& place, const Value& lanes) {
  const Shape shape = memory_shape(place);
  const Value signs = select(lanes, integer(emitter_of(place), -1, Type::I32), 0);
  std::vector<Value> parts;
  for (int first = 0; first < shape.elements(); first += shape.lanes)
    parts.push_back(shuffled(signs, shape.lanes, [&](int i) {
      return std::min((first + i) / place.stride, lanes.shape.lanes - 1);
    }));
  return join(parts) < 0;
}

// The memory of each part as one long vector, perhaps with padding at its end.
Value load_spans(const Place& place, const Value& mask, const Value& lanes) {
  Emitter& emitter = emitter_of(place);
  const int length = memory_shape(place).elements();
  const Shape shape = mask ? mask.shape : Shape{length, 1};
  std::vector<Value> spans;
  for (int k = 0; k < emitter.chunk.shape.parts; ++k) {
    const Value own = lanes ? mask & spread(place, lanes.part(k)) : mask;
    spans.push_back(
        emitter.regroup(emitter.load(place.type, shape, part_address(place, k), own), length));
  }
  return join(spans);
}

void store_spans(const Place& place, const Value& spans, const Value& mask, bool past_cache) {
  Emitter& emitter = emitter_of(place);
  const int lanes = emitter.chunk.shape.lanes;
  for (int k = 0; k < spans.shape.parts; ++k) {
    const Value span = spans.part(k), address = part_address(place, k);
    if (past_cache)
      emitter.stream(emitter.regroup(shuffled(span, lanes * place.stride, std::identity()), lanes),
                     address);
    else
      emitter.store(mask ? emitter.regroup(span, mask.shape.lanes) : span, address, mask);
  }
}

// x86 is slow at moving bytes across a register. So where a lane has 32 bits and its channels fit
// them, as a pixel's do, they travel together as a word and are taken apart by shifts.
int pixel_bytes(const Place& place) { return place.stride * size_of(place.type); }

bool has_pixels(const Place& place) {
  const Emitter& emitter = emitter_of(place);
  return emitter.target.is_x86() && pixel_bytes(place) <= 4 &&
         emitter.chunk.shape.lanes == emitter.target.lanes_of(Type::U32);
}

// Byte i of each 16 becomes their byte `source(i)`.
template <class Source>
Value shuffle_bytes(const Value& words, Source source) {
  Emitter& emitter = *words.emitter;
  const Value bytes = emitter.reinterpret(words, Type::U8);
  std::vector<uint64_t> indices(bytes.shape.lanes);
  for (size_t i = 0; i < indices.size(); ++i) indices[i] = source(i % 16);
  const Value control = join(std::vector(bytes.shape.parts, emitter.constants(Type::U8, indices)));
  const char* name = indices.size() == 64   ? "llvm.x86.avx512.pshuf.b.512"
                     : indices.size() == 32 ? "llvm.x86.avx2.pshuf.b"
                                            : "llvm.x86.ssse3.pshuf.b.128";
  return emitter.reinterpret(emitter.intrinsic(name, Type::U8, {bytes, control}), Type::U32);
}

// Four pixels of three bytes are three words, and are first given 16 bytes of their own.
Value to_pixels(const Value& spans, int bytes) {
  Emitter& emitter = *spans.emitter;
  if (bytes != 3) return cast(emitter.reinterpret(spans, integer_type(bytes, false)), Type::U32);
  const Value spaced = shuffled(emitter.reinterpret(spans, Type::U32), emitter.chunk.shape.lanes,
                                [](int word) { return word / 4 * 3 + std::min(word % 4, 2); });
  constexpr size_t kZero = 0x80;
  return shuffle_bytes(spaced, [](size_t i) { return i % 4 == 3 ? kZero : i - i / 4; });
}

Value from_pixels(const Value& pixels, const Place& place) {
  Emitter& emitter = *pixels.emitter;
  const int bytes = pixel_bytes(place), last = pixels.shape.lanes - 1;
  if (bytes != 3) return emitter.reinterpret(cast(pixels, integer_type(bytes, false)), place.type);
  const Value spaced = shuffle_bytes(pixels, [](size_t i) { return (i + i / 3) % 16; });
  const Value words = shuffled(spaced, memory_shape(place).elements() / 4,
                               [&](int word) { return std::min(word + word / 3, last); });
  return emitter.reinterpret(words, place.type);
}

// Of an odd number of channels, each has one element in each lane of the vectors that hold them.
// So blends can sort them into a vector each, which one permutation puts in order. That beats the
// n - 1 permutations that LLVM takes for a channel.
bool is_parted_by_blends(const Place& place) {
  const Emitter& emitter = emitter_of(place);
  return emitter.target.is_avx512() && size_of(place.type) >= 4 && place.stride > 4 &&
         place.stride % 2 == 1 && emitter.chunk.shape.lanes == emitter.target.lanes_of(place.type);
}

std::vector<Value> parted_by_blends(const Value& spans, int count, int lanes) {
  Emitter& emitter = *spans.emitter;
  const auto vector_with = [&](int channel, int lane) {
    int vector = 0;
    while ((vector * lanes + lane) % count != channel) ++vector;
    return vector;
  };
  std::vector<Value> vectors, channels;
  for (int first = 0; first < count * lanes; first += lanes)
    vectors.push_back(shuffled(spans, lanes, [&](int lane) { return first + lane; }));
  // Each lane is rotated through the vectors, by powers of two, until channel 0 is in the first.
  for (int step = 1; step < count; step *= 2) {
    uint32_t bits = 0;
    for (int lane = 0; lane < lanes; ++lane) bits |= (vector_with(0, lane) & step ? 1 : 0) << lane;
    const Value moves =
        join(std::vector(spans.shape.parts, emitter.to_mask(emitter.hidden_constant(bits), lanes)));
    const std::vector<Value> before = vectors;
    for (int k = 0; k < count; ++k)
      vectors[k] = select(moves, before[(k + step) % count], before[k]);
  }
  for (int k = 0; k < count; ++k)
    channels.push_back(shuffled(vectors[vector_with(k, 0)], lanes,
                                [&](int lane) { return (lane * count + k) % lanes; }));
  return channels;
}

Value interleave(const Place& place, std::span<const Value> channels) {
  Emitter& emitter = emitter_of(place);
  const int count = place.stride, lanes = emitter.chunk.shape.lanes;
  if (has_pixels(place)) {
    Value pixels = integer(emitter, 0, Type::U32);
    for (int k = 0; k < count; ++k)
      pixels = cast(bits_of(channels[k]), Type::U32) << (8 * size_of(place.type) * k) | pixels;
    return from_pixels(pixels, place);
  }
  std::vector<Value> spans;
  for (int k = 0; k < emitter.chunk.shape.parts; ++k) {
    std::vector<Value> pieces;
    for (const Value& channel : channels) pieces.push_back(channel.part(k));
    spans.push_back(emitter.regroup(join(pieces), lanes * count));
  }
  return shuffled(join(spans), memory_shape(place).elements(),
                  [&](int i) { return i % count * lanes + i / count % lanes; });
}

}  // namespace

bool can_interleave(const Place& place, unsigned wanted) {
  const Emitter& emitter = emitter_of(place);
  return emitter.target.masks(place.type) || (wants_all(place, wanted) && !emitter.chunk.size);
}

std::vector<Value> load_interleaved(const Place& place, unsigned wanted, const Value& lanes) {
  const Value spans = load_spans(place, mask_of(place, wanted), lanes);
  if (is_parted_by_blends(place) && std::popcount(wanted) > 3)
    return parted_by_blends(spans, place.stride, emitter_of(place).chunk.shape.lanes);
  const Value pixels = has_pixels(place) ? to_pixels(spans, pixel_bytes(place)) : Value{};
  std::vector<Value> channels;
  for (int k = 0; k < place.stride; ++k)
    channels.push_back(pixels ? cast(pixels >> (8 * size_of(place.type) * k), place.type)
                              : shuffled(spans, emitter_of(place).chunk.shape.lanes,
                                         [&](int lane) { return lane * place.stride + k; }));
  return channels;
}

void store_interleaved(const Place& place, std::span<const Value> channels, unsigned wanted,
                       bool past_cache) {
  store_spans(place, interleave(place, channels), mask_of(place, wanted), past_cache);
}

}  // namespace sinter::jit
