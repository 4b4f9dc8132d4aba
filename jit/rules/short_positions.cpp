// A position compared with a scalar in 32-bit lanes, as in the bounds checks of cat and pad.
//
// Positions nearly always fit 32 bits, which take half the registers and give a mask as wide as the
// data. A chunk in which they might not is retried. Any other such comparison is widened
// afterwards.
#include <optional>

#include "jit/llvm/operators.hpp"
#include "jit/rules/rules.hpp"
#include "kernel/analysis/strides.hpp"

namespace sinter::jit {
namespace {

// Matching.

struct Comparison {
  int slot;  // of the position
  Id left, bound;
  bool rises_by_1;  // from lane to lane
};

std::optional<Comparison> match(const IndexedProgram& program, const Instruction& less) {
  const Instruction &left = program.code[less.a], &bound = program.code[less.b];
  const Id position = left.prim == Prim::Bitcast ? left.a : less.a;
  if (program.code[position].prim != Prim::Position || !left.varying || bound.varying ||
      is_float(bound.type))
    return std::nullopt;
  return Comparison{program.code[position].slot, less.a, less.b,
                    lane_stride_of(program, position) == 1};
}

// Emitting.

Value emit(const Site& site, const Comparison& comparison) {
  Emitter& emitter = site.emitter;
  const Shape shape = emitter.chunk.shape;
  const Value& bound = site.values[comparison.bound];
  if (!emitter.chunk.retry || shape.lanes != emitter.target.lanes_of(Type::I32) ||
      !comparison.rises_by_1)
    return site.values[comparison.left] < bound;
  const Value first = site.operands.first_lane(comparison.slot);
  const Type type = is_signed(bound.type) ? Type::I32 : Type::U32;
  retry_if((bits_of(first + 0x1p30) | bits_of(bound + 0x1p30)) >= 0x1p31);
  return lane_numbers(emitter, type, shape) + cast(first, type) < cast(bound, type);
}

}  // namespace

void apply_short_positions(const Site& site, Replacements& found) {
  for (const Id id : site.program.held_by(site.loop, Prim::Lt))
    if (const std::optional<Comparison> comparison = match(site.program, site.program.code[id]))
      found.everywhere[id] = [site, comparison] { return wide_mask(emit(site, *comparison)); };
}

}  // namespace sinter::jit
