#include "jit/vector/bfloats.hpp"

#include <numeric>

#include "jit/llvm/operators.hpp"

namespace sinter::jit {
namespace {

constexpr int kHalves = 32;  // in a register of AVX-512

// There, one shuffle does the work of a conversion and a shift.
bool is_shuffled(const Value& x) {
  return 2 * x.shape.lanes == kHalves && x.emitter->target.is_avx512();
}

// Half i of each register becomes its half `source(i)`. The order comes from a table, since LLVM
// would replace a shuffle that it knows by a slower one.
Value permute_halves(const Value& halves, int (*source)(int)) {
  Emitter& emitter = *halves.emitter;
  std::array<uint16_t, kHalves> order{};
  for (int i = 0; i < kHalves; ++i) order[i] = source(i);
  const Value control =
      emitter.load(Type::U16, {kHalves, 1}, emitter.table(std::as_bytes(std::span(order))));
  return emitter.intrinsic("llvm.x86.avx512.permvar.hi.512", Type::U16,
                           {halves, join(std::vector(halves.shape.parts, control))});
}

}  // namespace

Value unpack_bfloat16(const Value& halves) {
  if (!is_shuffled(halves)) return bitcast(cast(halves, Type::U32) << 16, Type::F32);
  Emitter& emitter = *halves.emitter;
  const Value zeros = emitter.broadcast(constant_like(halves, 0), {halves.shape.lanes, 1});
  std::vector<Value> padded;
  for (int k = 0; k < halves.shape.parts; ++k) padded.insert(padded.end(), {halves.part(k), zeros});
  const auto source = [](int i) { return i % 2 ? i / 2 : kHalves - 1; };
  return emitter.reinterpret(permute_halves(emitter.regroup(join(padded), kHalves), source),
                             Type::F32);
}

Value pack_bfloat16(const Value& floats) {
  if (!is_shuffled(floats)) return cast(bits_of(floats) >> 16, Type::U16);
  Emitter& emitter = *floats.emitter;
  const Value packed = permute_halves(emitter.reinterpret(floats, Type::U16),
                                      [](int i) { return 2 * i % kHalves + 1; });
  std::vector<int> lower(floats.shape.lanes);
  std::iota(lower.begin(), lower.end(), 0);
  return emitter.shuffle(packed, lower);
}

}  // namespace sinter::jit
