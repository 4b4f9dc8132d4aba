#include "runtime/tiles.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <mutex>

#include "runtime/allocator.hpp"
#include "runtime/float_mode.hpp"
#include "runtime/staging.hpp"
#include "runtime/threads.hpp"
#include "runtime/tiling.hpp"
#include "support/integers.hpp"
#include "support/tuning.hpp"

namespace sinter::runtime {
namespace {

using kernel::Operand;

// What one element adds to an operand's base.
int64_t unit_of(const Operand& operand) {
  return operand.role == Operand::Role::Position ? 1 : kernel::size_of(operand.type);
}

// The tiles that one worker starts with. Keeping to them keeps its data in its own cache from one
// launch to the next; a worker that runs out helps the others.
struct alignas(64) Share {
  std::atomic<int64_t> next;
  int64_t end;
};

struct Job {
  const Sweep& sweep;
  const Tiling& tiling;
  const uint64_t* arguments;
  uint64_t hints;
  kernel::Entry native;
  int workers;
  int64_t batch;  // the tiles that a worker takes at a time
  Share* shares;
  char* memory;  // `Worker::bytes_needed` for each
  Faults& faults;
  std::mutex faults_mutex{};
  std::atomic<bool> is_settled = false;
};

class Worker {
 public:
  static size_t bytes_needed(const Sweep& sweep, const Tiling& tiling) {
    const size_t words = sweep.bindings.size() + 2 * sweep.operand_count + sweep.extents.size() +
                         sweep.strides.size() + tiling.dimensions();
    return round_up(sweep.scratch_bytes, 64) + round_up(8 * words, 64);
  }

  Worker(Job& job, int index)
      : job_(job),
        sweep_(job.sweep),
        tiling_(job.tiling),
        operands_(sweep_.operand_count),
        native_(job.native),
        scratch_(job.memory + index * bytes_needed(sweep_, tiling_)),
        staging_(sweep_, scratch_) {
    words_ = reinterpret_cast<uint64_t*>(scratch_ + round_up(sweep_.scratch_bytes, 64));
    staged_bases_ = words_ + sweep_.bindings.size();
    extents_ = reinterpret_cast<int64_t*>(staged_bases_ + operands_);
    strides_ = std::ranges::copy(sweep_.extents, extents_).out;
    units_ = std::ranges::copy(sweep_.strides, strides_).out;
    corner_ = std::ranges::transform(sweep_.kernel->program().operands, units_, unit_of).out;
    std::fill_n(corner_, tiling_.dimensions(), 0);
    for (size_t i = 0; i < operands_; ++i)
      strides_[i * sweep_.extents.size()] = tiling_.stride(i, tiling_.rows());
    bind(sweep_, job.arguments, words_);
    for (const size_t operand : sweep_.in_scratch)
      words_[operand] += reinterpret_cast<uintptr_t>(scratch_);
  }

  void run_tiles(int64_t first, int64_t end) {
    go_to_tile(first);
    for (run_tile(); ++first < end && !job_.is_settled.load(std::memory_order_relaxed); run_tile())
      go_to_next_tile();
  }

  void report_faults() {
    if (!faults_.bits) return;
    const std::lock_guard lock(job_.faults_mutex);
    job_.faults.bits |= faults_.bits;
    for (uint64_t bits = faults_.bits; bits; bits &= bits - 1)
      job_.faults.values[std::countr_zero(bits)] = faults_.values[std::countr_zero(bits)];
  }

 private:
  void move(int dimension, int64_t to) {
    const int64_t steps = to - std::exchange(corner_[dimension], to);
    for (size_t i = 0; steps != 0 && i < operands_; ++i)
      words_[i] += static_cast<uint64_t>(steps * tiling_.stride(i, dimension) * units_[i]);
  }

  void go_to_tile(int64_t tile) {
    for (int dimension = tiling_.dimensions(); dimension-- > 0;) {
      const int64_t step = tiling_.extent_of_a_tile(dimension),
                    count = tile ? ceil_div(tiling_.extent(dimension), step) : 1;
      move(dimension, tile % count * step);
      tile /= count;
    }
  }

  void go_to_next_tile() {
    for (int dimension = tiling_.dimensions() - 1;; --dimension) {
      const int64_t next = corner_[dimension] + tiling_.extent_of_a_tile(dimension);
      if (next < tiling_.extent(dimension)) return move(dimension, next);
      move(dimension, 0);
    }
  }

  int64_t extent_here(int dimension) const {
    return std::min(tiling_.extent_of_a_tile(dimension),
                    tiling_.extent(dimension) - corner_[dimension]);
  }

  void run_tile() {
    extents_[0] = extent_here(tiling_.rows());
    if (sweep_.splits_columns) extents_[1] = extent_here(tiling_.columns());
    if (sweep_.staged.empty()) return call(words_);
    std::copy_n(words_, operands_, staged_bases_);
    staging_.copy_in(staged_bases_, extents_, strides_);
    call(staged_bases_);
    staging_.copy_out();
  }

  void call(const uint64_t* bases) {
    const kernel::Call call{bases,          words_ + operands_, extents_,  strides_,
                            sweep_.helpers, faults_.values,     job_.hints};
    if (!native_) native_ = sweep_.kernel->native();
    faults_.bits |= native_ ? enter(native_, &call) : sweep_.kernel->interpret(call);
    if (sweep_.stops_early && std::exchange(faults_.bits, 0)) job_.is_settled = true;
  }

  Job& job_;
  const Sweep& sweep_;
  const Tiling& tiling_;
  const size_t operands_;
  kernel::Entry native_;
  char* scratch_;
  Staging staging_;
  uint64_t *words_, *staged_bases_;  // the bases among the words are those of the present tile
  int64_t *extents_, *strides_, *units_;
  int64_t* corner_;  // where the present tile starts, in each dimension
  Faults faults_;
};

void work(void* context, int index) {
  Job& job = *static_cast<Job*>(context);
  const StandardFloatMode mode;
  Worker worker(job, index);
  for (int i = 0; i < job.workers; ++i) {
    Share& share = job.shares[(index + i) % job.workers];
    while (!job.is_settled) {
      const int64_t first = share.next.fetch_add(job.batch, std::memory_order_relaxed);
      if (first >= share.end) break;
      worker.run_tiles(first, std::min(first + job.batch, share.end));
    }
  }
  worker.report_faults();
}

int64_t tiles_wanted(const Sweep& sweep, const Means& means, bool is_tall) {
  int64_t wanted = means.threads * (means.threads == 1 || is_tall ? 1 : tuning::kTilesPerThread);
  if (sweep.stops_early) wanted = std::max(wanted, tuning::kTilesOfASearch);
  if (means.native) return wanted;
  const double chances = sweep.nanoseconds * tuning::kInterpreterSlowdown / tuning::kChangeOverTime;
  return std::max(wanted, static_cast<int64_t>(std::min(chances, 1e9)));
}

}  // namespace

bool run_in_tiles(const Sweep& sweep, const Means& means, const uint64_t* arguments, uint64_t hints,
                  Faults& faults) {
  if (sweep.is_one_call) {
    call_once(sweep, arguments, hints, faults, [&](const kernel::Call* call) {
      return means.native ? enter(means.native, call) : sweep.kernel->interpret(*call);
    });
    return means.native != nullptr;
  }
  const bool is_tall = means.native && sweep.has_tall_columns;
  const int64_t wanted = tiles_wanted(sweep, means, is_tall);
  const Tiling tiling(sweep, means.variant, wanted,
                      is_tall ? tuning::kTallColumnGrain : tuning::kColumnGrain);
  const int workers = static_cast<int>(std::min<int64_t>(means.threads, tiling.count()));

  const Buffer memory(workers * (sizeof(Share) + Worker::bytes_needed(sweep, tiling)));
  auto* shares = reinterpret_cast<Share*>(memory.data());
  const int64_t each = ceil_div(tiling.count(), workers);
  for (int i = 0; i < workers; ++i)
    new (shares + i) Share{{i * each}, std::min((i + 1) * each, tiling.count())};
  Job job{.sweep = sweep,
          .tiling = tiling,
          .arguments = arguments,
          .hints = hints,
          .native = means.native,
          .workers = workers,
          .batch = workers == 1 ? each : ceil_div(each, tuning::kBatchesPerThread),
          .shares = shares,
          .memory = memory.data() + workers * sizeof(Share),
          .faults = faults};
  if (workers == 1)
    work(&job, 0);
  else
    run_workers(workers, work, &job);
  return means.native || (tiling.count() > 1 && sweep.kernel->native());
}

}  // namespace sinter::runtime
