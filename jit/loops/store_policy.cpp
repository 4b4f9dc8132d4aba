#include "jit/loops/store_policy.hpp"

#include <algorithm>

#include "jit/llvm/control.hpp"
#include "jit/llvm/operators.hpp"
#include "jit/loops/chunk_shape.hpp"
#include "jit/vector/accumulator.hpp"
#include "support/tuning.hpp"

namespace sinter::jit {

StorePolicy::StorePolicy(Emitter& emitter, const IndexedProgram& program, Id loop, Shape shape,
                         Operands& operands, const std::vector<Value>& values)
    : emitter_(emitter),
      program_(program),
      loop_(loop),
      shape_(shape),
      operands_(operands),
      values_(values),
      stores_(find_streams(program, loop, Prim::Store)),
      bypasses_(emitter.variable(emitter.constant(Type::Bool, 0))) {
  for (const Stream& stream : stores_)
    if (is_worth_bypassing(stream)) bypassing_.push_back(stream);
}

bool StorePolicy::is_worth_bypassing(const Stream& stream) const {
  const auto reads_it = [&](const Instruction& in) {
    return in.prim == Prim::Load && in.slot == stream.slot;
  };
  const int size = size_of(program_.operands[stream.slot].type);
  const int lanes = stream.lane_bytes == size ? shape_.elements() : shape_.lanes;
  return emitter_.target.bypasses_cache() && lanes * size >= tuning::kMinBypassingStoreBytes &&
         std::ranges::none_of(program_.code, reads_it);
}

bool StorePolicy::can_bypass(const Instruction& in) const {
  return std::ranges::count(bypassing_, stream_of(program_, in, loop_));
}

// Float sums assign lanes to accumulators by their distance from the loop's start. A recurrence
// would go through all of its steps once more, for the sake of a store after the last.
Value StorePolicy::lanes_to_alignment(const Value& count) {
  const Value none = integer(emitter_, 0);
  if (holds_recurrence(program_, loop_)) return none;
  for (const Id id : program_.held_by(loop_, Prim::Accumulate))
    if (is_ordered(program_.code[id])) return none;
  if (stores_.empty() || !std::has_single_bit(static_cast<unsigned>(stores_[0].lane_bytes)))
    return none;
  const Stream& first = stores_[0];
  const int shift = std::countr_zero(static_cast<unsigned>(first.lane_bytes));
  const Value lanes = (-first.address(operands_, values_) & (kCacheLine - 1)) >> shift;
  const int vectors = emitter_.target.is_avx512() ? tuning::kMinLineWideVectorsToAlign
                                                  : tuning::kMinNarrowVectorsToAlign;
  return select(count >= std::max(vectors * shape_.lanes, kCacheLine), lanes, none);
}

Value StorePolicy::prepare(const Value& begin, const Value& count) {
  operands_.enter_loop(loop_, begin);
  const Value head = lanes_to_alignment(count);
  if (can_bypass()) {
    Value misaligned = integer(emitter_, 0);
    for (const Stream& stream : bypassing_)
      misaligned = misaligned | (stream.address(operands_, values_) + head * stream.lane_bytes);
    const Value hints = call_hints(emitter_, kernel::kBypassCache | kernel::kInPlace);
    const Value bytes = count * bypassing_[0].lane_bytes;
    const Value shares_no_line =
        (head | (count & (shape_.elements() - 1)) | (bytes & (kCacheLine - 1))) == 0;
    emitter_.write(bypasses_, (hints == kernel::kBypassCache) &
                                  ((misaligned & (kCacheLine - 1)) == 0) &
                                  ((bytes >= tuning::kMinBypassingRunBytes) | shares_no_line));
  }
  operands_.leave_loop();
  return head;
}

// Stores leave an x86 core in order, so on some each would wait for its line in turn.
void StorePolicy::prefetch() {
  if (!emitter_.target.is_x86() || stores_.empty()) return;
  when(call_hints(emitter_, kernel::kPlainStores) == 0, Odds::Even, [&] {
    for (const Stream& stream : stores_) {
      const Value address = stream.address(operands_, values_);
      for (int offset = 0; offset < shape_.elements() * stream.lane_bytes; offset += kCacheLine)
        emitter_.prefetch(address + (tuning::kStorePrefetchBytes + offset));
    }
  });
}

}  // namespace sinter::jit
