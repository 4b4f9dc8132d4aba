#include "jit/memory/prefetcher.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>

#include "jit/llvm/control.hpp"
#include "jit/llvm/operators.hpp"
#include "kernel/analysis/strides.hpp"
#include "support/tuning.hpp"

namespace sinter::jit {
namespace {

constexpr int kPageBytes = 4096;
// No distance is odd.
constexpr int kAcrossPages = 1;

int cost_of_loop(const IndexedProgram& program, Id loop) {
  int cost = 0;
  for (const Id id : program.held_by(loop)) cost += cost_of(program.code[id]);
  return cost;
}

// The axis of the innermost Loop around `loop` that moves the operand to another row.
int row_axis(const IndexedProgram& program, Id loop, int slot) {
  for (Id id = program.holder_of(loop); id != kNone; id = program.holder_of(id)) {
    const Instruction& in = program.code[id];
    if (in.slot != kernel::kNoAxis && in.slot != program.code[loop].slot &&
        program.operands[slot].strides[in.slot] != 0)
      return in.slot;
  }
  return 0;
}

}  // namespace

// Where several loops go over one input, the slowest fetches it, so that memory works meanwhile.
Prefetcher::Prefetcher(Emitter& emitter, const IndexedProgram& program, Operands& operands)
    : emitter_(emitter), program_(program), operands_(operands) {
  for (Id loop = 0; loop < program.size(); ++loop) {
    if (program.code[loop].prim != Prim::VectorLoop) continue;
    for (const Stream& stream : find_streams(program, loop, Prim::Load)) {
      const auto known = std::ranges::find(fetches_, stream.slot,
                                           [](const Fetch& fetch) { return fetch.stream.slot; });
      if (known == fetches_.end())
        fetches_.push_back({stream, loop});
      else if (cost_of_loop(program, loop) > cost_of_loop(program, known->loop))
        *known = {stream, loop};
    }
  }
  if (fetches_.empty()) return;
  distances_ = emitter.stack(8 * static_cast<int>(fetches_.size()), 8);
  when(call_hints(emitter, kernel::kPrefetch) != 0, Odds::Rare, [&] {
    for (const Fetch& fetch : fetches_)
      emitter.store(choose_distance(fetch), distance_address(fetch));
  });
}

Value Prefetcher::distance_address(const Fetch& fetch) const {
  return distances_ + integer(emitter_, 8 * (&fetch - fetches_.data()));
}

Value Prefetcher::choose_distance(const Fetch& fetch) {
  const int slot = fetch.stream.slot, axis = program_.code[fetch.loop].slot;
  const Value run =
      call_entry(emitter_, offsetof(kernel::Call, extents), axis) * fetch.stream.lane_bytes;
  const Value& pitch = operands_.byte_stride(slot, row_axis(program_, fetch.loop, slot));
  const Value nearly_dense = (pitch > 0) & (pitch <= run + (run >> tuning::kNegligibleGapShift));
  const Value goes_on = (run >= tuning::kLongPrefetchRunBytes) | nearly_dense;
  const Value distance = select(run <= tuning::kMaxPrefetchedRowBytes, pitch & ~kAcrossPages,
                                tuning::kLoadPrefetchBytes);
  const Value in_a_long_run = select(call_hints(emitter_, kernel::kSeveralPages) != 0,
                                     integer(emitter_, kAcrossPages), tuning::kLoadPrefetchBytes);
  return select(goes_on, in_a_long_run, distance);
}

// The hardware's own prefetcher runs ahead within each page that is being read, so some memory
// delivers more to a core that reads several pages at once. While the kernel goes through one group
// of pages in order, this goes through the next group, taking a piece from each page in turn.
Value Prefetcher::in_a_later_page(const Value& address, int piece) const {
  const int share = std::clamp(tuning::kPrefetchedPagesInAll / static_cast<int>(fetches_.size()), 1,
                               tuning::kPrefetchedPagesPerInput);
  const auto pages = std::bit_floor(static_cast<unsigned>(share));
  const int group = static_cast<int>(pages) * kPageBytes;
  const int pieces = kPageBytes / piece;
  const Value page = (address * pieces) & (group - kPageBytes);
  const Value in_page = (address >> std::countr_zero(pages)) & (kPageBytes - piece);
  return (address & -group) + page + in_page + group;
}

// Short rows never reach the main loop, and usually follow each other closely. The hardware
// does not foresee that if each is read backwards.
void Prefetcher::prefetch_narrowly(Id loop, const std::vector<Value>& values) {
  std::vector<Stream> streams = find_streams(program_, loop, Prim::Store);
  for (const Fetch& fetch : fetches_)
    if (fetch.loop == loop) streams.push_back(fetch.stream);
  for (const Id id : program_.held_by(loop, Prim::Load))
    if (const Instruction& in = program_.code[id];
        in.a < loop && stride_along(program_, in, loop) == -1)
      streams.push_back(stream_of(program_, in, loop));
  if (streams.empty()) return;
  when(call_hints(emitter_, kernel::kPrefetch) != 0, Odds::Rare, [&] {
    const int axis = program_.code[loop].slot;
    const Value lanes = call_entry(emitter_, offsetof(kernel::Call, extents), axis);
    when(lanes < tuning::kNarrowPrefetchRowLanes, Odds::Even, [&] {
      for (const Stream& stream : streams)
        emitter_.prefetch(stream.address(operands_, values) + kPageBytes);
    });
  });
}

// Strips go through memory without gaps, so any distance beyond the present one finds every line.
// An operand's first and last access stand for those between.
void Prefetcher::prefetch_next_strip(Id loop, const std::vector<Value>& values) {
  if (program_.code[loop].slot != 0 || lane_axis_in(program_, loop) == kernel::kNoAxis) return;
  std::map<int, std::set<Id>> accesses;
  for (const Id id : program_.held_by(loop))
    if (const Instruction& in = program_.code[id];
        is_access(in) && in.varying && program_.operands[in.slot].role != Operand::Role::Scratch)
      accesses[in.slot].insert(id);
  for (const auto& [slot, ids] : accesses)
    for (const Id id : std::set{*ids.begin(), *ids.rbegin()}) {
      const Id offset = program_.code[id].a;
      const Place place =
          operands_.place(slot, 0, offset == kNone ? Value{} : emitter_.extract(values[offset], 0));
      const int bytes = emitter_.chunk.shape.elements() * size_of(place.type) *
                        kernel::channel_count(place.stride);
      for (int line = 0; line < bytes; line += kCacheLine)
        emitter_.prefetch(place.address + (tuning::kStripPrefetchBytes + line));
    }
}

void Prefetcher::prefetch(Id loop, const std::vector<Value>& values) {
  if (!std::ranges::count(fetches_, loop, &Fetch::loop)) return;
  when(call_hints(emitter_, kernel::kPrefetch) != 0, Odds::Even, [&] {
    for (const Fetch& fetch : fetches_) {
      if (fetch.loop != loop) continue;
      const int bytes = emitter_.chunk.shape.elements() * fetch.stream.lane_bytes;
      const int piece = std::max(bytes & -bytes, kCacheLine);
      const Value distance = emitter_.load(Type::I64, {}, distance_address(fetch));
      for (int offset = 0; offset < bytes; offset += piece) {
        const Value here = fetch.stream.address(operands_, values) + offset;
        const Value ahead =
            select(distance == kAcrossPages, in_a_later_page(here, piece), here + distance);
        for (int line = 0; line < piece; line += kCacheLine) emitter_.prefetch(ahead + line);
      }
    }
  });
}

}  // namespace sinter::jit
