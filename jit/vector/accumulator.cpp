#include "jit/vector/accumulator.hpp"

#include <algorithm>
#include <limits>

#include "jit/llvm/operators.hpp"
#include "jit/vector/avx512.hpp"
#include "support/tuning.hpp"

namespace sinter::jit {

bool is_ordered(const Instruction& accumulate) {
  return is_float(accumulate.type) && combine_of(accumulate) < Combine::Min;
}

Value combined(Combine how, const Value& a, const Value& b) {
  const bool smallest = how == Combine::Min;
  if (how == Combine::Sum) return a + b;
  if (how == Combine::Product) return a * b;
  if (a.type == Type::Bool) return smallest ? a & b : a | b;
  if (!is_float(a.type)) return smallest ? min(a, b) : max(a, b);
  if (!smallest) return -combined(Combine::Min, -a, -b);
  // The two differ only for NaNs and zeros, and then the union of their bits is right.
  return bitcast(bits_of(min(a, b)) | bits_of(min(b, a)), a.type);
}

Accumulator::Accumulator(Emitter& emitter, const Instruction& accumulate, Shape shape, bool across)
    : emitter_(&emitter),
      combine_(combine_of(accumulate)),
      across_(across),
      rotates_(across && is_ordered(accumulate)),
      identity_(emitter.constant(accumulate.type, identity_of(combine_, accumulate.type))) {
  if (is_float_extremum() && emitter.target.is_avx512() && shape.lanes != 0)
    no_nan_ = emitter.variable(emitter.broadcast(emitter.constant(Type::Bool, 1), shape));
  state_ = emitter.variable(emitter.broadcast(to_state(identity_), shape));
}

Accumulator Accumulator::per_lane(Emitter& emitter, const Instruction& accumulate, Shape shape) {
  return {emitter, accumulate, shape, false};
}

Accumulator Accumulator::across_lanes(Emitter& emitter, const Instruction& accumulate,
                                      Shape shape) {
  shape.parts = is_ordered(accumulate) ? kernel::kAccumulators / shape.lanes
                                       : std::min(shape.parts, tuning::kUnorderedAccumulatorChains);
  return {emitter, accumulate, shape, true};
}

// SSE and AVX2 have a cheap exact minimum only, so a maximum is kept negated. This is its own
// inverse.
Value Accumulator::to_state(const Value& value) const {
  const bool negated = is_float_extremum() && combine_ == Combine::Max &&
                       emitter_->target.is_x86() && !no_nan_.slots;
  return negated ? -value : value;
}

Value Accumulator::combine(const Value& a, const Value& b) const {
  if (!is_float_extremum()) return combined(combine_, a, b);
  const bool smallest = combine_ == Combine::Min;
  if (no_nan_.slots) return avx512::range(smallest ? avx512::Range::Min : avx512::Range::Max, a, b);
  if (!emitter_->target.is_x86())
    return emitter_->intrinsic(smallest ? "llvm.minimum" : "llvm.maximum", a.type, {a, b});
  return combined(Combine::Min, a, b);
}

// The fold pairs accumulators by their distance modulo kAccumulators, so it does not mind a
// rotation. Rotating by the chunk's size lets every chunk start at the first vector.
void Accumulator::add(const Value& term) {
  Value state = emitter_->read(state_);
  const Value& active = emitter_->chunk.active;
  Value terms = emitter_->broadcast(term, across_ ? emitter_->chunk.shape : state.shape);
  if (across_ && active) terms = select(active, terms, identity_);
  if (no_nan_.slots) {
    Value flags = emitter_->read(no_nan_);
    const Value numbers = is_not_nan(terms);
    for (int k = 0; k < numbers.shape.parts; ++k) {
      const int chain = k % flags.shape.parts;
      flags.parts[chain] = (flags.part(chain) & numbers.part(k)).parts[0];
    }
    emitter_->write(no_nan_, flags);
  }
  terms = to_state(terms);
  for (int k = 0; k < terms.shape.parts; ++k) {
    const int chain = k % state.shape.parts;
    state.parts[chain] = combine(state.part(chain), terms.part(k)).parts[0];
  }
  if (rotates_)
    std::rotate(state.parts.begin(), state.parts.begin() + terms.shape.parts % state.shape.parts,
                state.parts.begin() + state.shape.parts);
  emitter_->write(state_, state);
}

Value Accumulator::fold(Value state) const {
  if (state.type == Type::Bool)
    return combine_ == Combine::Max ? emitter_->any(state) : ~emitter_->any(~state);
  const auto halve_parts = [&] {
    for (int half = state.shape.parts / 2; half > 0; half /= 2)
      for (int k = 0; k < half; ++k)
        state.parts[k] = combine(state.part(k), state.part(k + half)).parts[0];
    state = state.part(0);
  };
  halve_parts();
  const int lanes = std::min(state.shape.lanes, emitter_->target.lanes_of(state.type));
  state = emitter_->regroup(state, lanes);
  halve_parts();
  std::vector<int> partners(lanes);
  for (int half = lanes / 2; half > 0; half /= 2) {
    for (int lane = 0; lane < lanes; ++lane) partners[lane] = lane ^ half;
    state = combine(state, emitter_->shuffle(state, partners));
  }
  return emitter_->extract(state, 0);
}

Value Accumulator::result() const {
  const Value state = emitter_->read(state_);
  const Value value = to_state(across_ ? fold(state) : state);
  if (!no_nan_.slots) return value;
  const Value flags = emitter_->read(no_nan_);
  return select(across_ ? ~emitter_->any(~flags) : flags, value,
                std::numeric_limits<double>::quiet_NaN());
}

}  // namespace sinter::jit
