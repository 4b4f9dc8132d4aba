#include "streaming.hpp"

#include <algorithm>
#include <cstddef>

#include "accumulator.hpp"
#include "control.hpp"
#include "nest.hpp"
#include "operators.hpp"

namespace sinter::jit {
namespace {

constexpr int kPrefetchBytes = 2048;
// A row up to this size is asked for while the one before it is worked on.
constexpr int kMaxPrefetchedRow = 65536;
// In shorter runs too many lines are shared with ordinary stores, which is far slower than either.
constexpr int kMinBypassBytes = 1024;
constexpr int kSmallestBypassingStore = 16;
// From this many vectors on, split stores cost more than the extra partial vector.
constexpr int kMinAlignedVectors = 12;

// Of the VectorLoops that read an operand, how many there are and which takes longest.
struct Readers {
  int count = 0;
  Id slowest = kNone;
};

Readers readers_of(const Program& program, int slot) {
  Readers readers;
  int most = -1;
  for (Id loop = 0; loop < std::ssize(program.code); ++loop) {
    if (program.code[loop].prim != Prim::VectorLoop) continue;
    int cost = 0;
    bool reads = false;
    for (const Id id : held_by(program, loop)) {
      cost += cost_of(program.code[id]);
      reads |= program.code[id].prim == Prim::Load && program.code[id].slot == slot;
    }
    readers.count += reads;
    if (!reads || cost <= most) continue;
    most = cost;
    readers.slowest = loop;
  }
  return readers;
}

}  // namespace

Streaming::Streaming(Emitter& emitter, const Program& program, Id loop, Shape shape,
                     Operands& operands, const std::vector<Value>& values)
    : emitter_(emitter),
      program_(program),
      loop_(loop),
      shape_(shape),
      operands_(operands),
      values_(values),
      loads_(find_streams(Prim::Load)),
      stores_(find_streams(Prim::Store)),
      is_on_(emitter.variable(emitter.constant(Type::Bool, 0))),
      bypasses_(emitter.variable(emitter.constant(Type::Bool, 0))) {
  for (const Stream& stream : stores_)
    if (is_worth_bypassing(stream)) bypassing_.push_back(stream);
  for (const Stream& stream : loads_) distances_.push_back(prefetch_distance(stream));
}

// Only accesses that the loop holds directly, at addresses that are known before it.
std::vector<Streaming::Stream> Streaming::find_streams(Prim prim) const {
  const auto role = prim == Prim::Load ? Operand::Role::Input : Operand::Role::Output;
  std::vector<Stream> streams;
  for (const Id id : held_by(program_, loop_, prim)) {
    const Instruction& in = program_.code[id];
    if (in.a >= loop_ || program_.operands[in.slot].role != role) continue;
    const kernel::Stride stride = stride_along(program_, in, loop_);
    if (!is_dense(stride)) continue;
    const Stream stream{in.slot, in.a, first_channel(in, stride), stride * size_of(in.type)};
    const auto same = [&](const Stream& other) {
      return other.slot == stream.slot && other.offset == stream.offset &&
             (other.channel == stream.channel || prim == Prim::Load);
    };
    if (std::ranges::none_of(streams, same)) streams.push_back(stream);
  }
  return streams;
}

bool Streaming::is_worth_bypassing(const Stream& stream) const {
  const auto reads_it = [&](const Instruction& in) {
    return in.prim == Prim::Load && in.slot == stream.slot;
  };
  const int size = size_of(program_.operands[stream.slot].type);
  const int lanes = stream.lane_bytes == size ? shape_.elements() : shape_.lanes;
  return emitter_.target.bypasses_cache() && lanes * size >= kSmallestBypassingStore &&
         std::ranges::none_of(program_.code, reads_it);
}

bool Streaming::can_bypass(const Instruction& in) const {
  const kernel::Stride stride = stride_along(program_, in, loop_);
  return std::ranges::any_of(bypassing_, [&](const Stream& stream) {
    return stream.slot == in.slot && stream.offset == in.a &&
           stream.channel == first_channel(in, stride);
  });
}

Value Streaming::address_of(const Stream& stream) {
  const Value offset = stream.offset == kNone ? Value{} : values_[stream.offset];
  return operands_.place(stream.slot, stream.channel, offset).address;
}

// Float sums assign lanes to accumulators by their distance from the loop's start.
Value Streaming::lanes_to_alignment(const Value& count) {
  const Value none = integer(emitter_, 0);
  for (const Id id : held_by(program_, loop_, Prim::Accumulate))
    if (is_ordered(program_.code[id])) return none;
  if (stores_.empty() || !std::has_single_bit(static_cast<unsigned>(stores_[0].lane_bytes)))
    return none;
  const Stream& first = stores_[0];
  const int shift = std::countr_zero(static_cast<unsigned>(first.lane_bytes));
  const Value lanes = (-address_of(first) & (kCacheLine - 1)) >> shift;
  const int vectors = kMinAlignedVectors * (emitter_.target.is_avx512() ? 1 : 4);
  return select(count >= std::max(vectors * shape_.lanes, kCacheLine), lanes, none);
}

Value Streaming::prepare(const Value& begin, const Value& count) {
  const Instruction& loop = program_.code[loop_];
  const Value hints = call_field(emitter_, offsetof(kernel::Call, hints));
  emitter_.write(is_on_, (hints & kernel::kStreaming) != 0);
  operands_.enter_loop(loop, begin);
  const Value head = lanes_to_alignment(count);
  if (can_bypass()) {
    Value misaligned = integer(emitter_, 0);
    for (const Stream& stream : bypassing_)
      misaligned = misaligned | (address_of(stream) + head * stream.lane_bytes);
    emitter_.write(bypasses_,
                   ((hints & (kernel::kStreaming | kernel::kInPlace)) == kernel::kStreaming) &
                       ((misaligned & (kCacheLine - 1)) == 0) &
                       (count * bypassing_[0].lane_bytes >= kMinBypassBytes));
  }
  operands_.leave_loop();
  return head;
}

// Where several loops pass over one row, the slowest fetches the next row, and the others nothing.
Value Streaming::prefetch_distance(const Stream& stream) {
  const Value usual = integer(emitter_, kPrefetchBytes);
  const Readers readers = readers_of(program_, stream.slot);
  if (readers.count < 2) return usual;
  const Value& row = operands_.step(stream.slot, 0);
  const Value fits = (row > 0) & (row <= kMaxPrefetchedRow);
  return select(fits, readers.slowest == loop_ ? max(row, usual) : integer(emitter_, 0), usual);
}

void Streaming::prefetch() {
  if (loads_.empty()) return;
  when(emitter_.read(is_on_), Odds::Even, [&] {
    for (size_t i = 0; i < loads_.size(); ++i) {
      const Value address = address_of(loads_[i]) + distances_[i];
      for (int offset = 0; offset < shape_.elements() * loads_[i].lane_bytes; offset += kCacheLine)
        emitter_.prefetch(address + offset);
    }
  });
}

}  // namespace sinter::jit
