#include "runtime/tiles.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <mutex>

#include "runtime/allocator.hpp"
#include "runtime/float_mode.hpp"
#include "runtime/staging.hpp"
#include "runtime/threads.hpp"
#include "support/integers.hpp"
#include "support/tuning.hpp"

namespace sinter::runtime {
namespace {

using kernel::Operand;

// What one element adds to an operand's base.
int64_t unit_of(const Operand& operand) {
  return operand.role == Operand::Role::Position ? 1 : kernel::size_of(operand.type);
}

struct Tiling {
  int64_t rows, columns;  // of one tile
  int64_t down, across;   // tiles in the rows and columns of the sweep
  int64_t count;
};

Tiling choose_tiling(const Sweep& sweep, int64_t wanted, int64_t grain) {
  const int64_t all_rows = sweep.extents[0],
                all_columns = sweep.splits_columns ? sweep.extents[1] : 1;
  int64_t outer = 1;
  for (const int64_t extent : sweep.outer_extents) outer *= extent;
  const int64_t pieces = ceil_div(wanted, outer);
  const int64_t rows = std::min(
      sweep.most_rows, round_up(ceil_div(all_rows, pieces),
                                sweep.most_rows < INT64_MAX ? tuning::kStagedRowGrain : 1));
  const int64_t columns = std::min(
      sweep.most_columns, round_up(ceil_div(all_columns, ceil_div(pieces, all_rows)), grain));
  const int64_t down = ceil_div(all_rows, rows), across = ceil_div(all_columns, columns);
  return {rows, columns, down, across, outer * down * across};
}

// The tiles that one worker starts with. Keeping to them keeps its data in its own cache from one
// launch to the next; a worker that runs out helps the others.
struct alignas(64) Share {
  std::atomic<int64_t> next;
  int64_t end;
};

struct Job {
  const Sweep& sweep;
  const uint64_t* arguments;
  uint64_t hints;
  kernel::Entry native;
  Tiling tiling;
  int workers;
  Share* shares;
  char* memory;  // `Worker::bytes_needed` for each
  Faults& faults;
  std::mutex faults_mutex{};
  std::atomic<bool> is_settled = false;
};

class Worker {
 public:
  static size_t bytes_needed(const Sweep& sweep) {
    const size_t words =
        sweep.bindings.size() + sweep.operand_count + sweep.extents.size() + sweep.strides.size();
    return round_up(sweep.scratch_bytes, 64) + round_up(8 * words, 64);
  }

  Worker(Job& job, int index)
      : job_(job),
        sweep_(job.sweep),
        operands_(sweep_.kernel->program().operands),
        native_(job.native),
        scratch_(job.memory + index * bytes_needed(sweep_)),
        staging_(sweep_, scratch_) {
    words_ = reinterpret_cast<uint64_t*>(scratch_ + round_up(sweep_.scratch_bytes, 64));
    bases_ = words_ + sweep_.bindings.size();
    extents_ = reinterpret_cast<int64_t*>(bases_ + sweep_.operand_count);
    strides_ = std::copy(sweep_.extents.begin(), sweep_.extents.end(), extents_);
    std::copy(sweep_.strides.begin(), sweep_.strides.end(), strides_);
    bind(sweep_, job.arguments, words_);
    for (const size_t operand : sweep_.in_scratch)
      words_[operand] += reinterpret_cast<uintptr_t>(scratch_);
  }

  void run_tile(int64_t tile) {
    const Tiling& tiling = job_.tiling;
    const int64_t column = tile % tiling.across * tiling.columns;
    const int64_t row = tile / tiling.across % tiling.down * tiling.rows;
    extents_[0] = std::min(tiling.rows, sweep_.extents[0] - row);
    if (sweep_.splits_columns) extents_[1] = std::min(tiling.columns, sweep_.extents[1] - column);
    move_to(tile / tiling.across / tiling.down, row, column);
    staging_.copy_in(bases_, extents_, strides_);
    const kernel::Call call{bases_,         words_ + sweep_.operand_count,
                            extents_,       strides_,
                            sweep_.helpers, faults_.values,
                            job_.hints};
    if (!native_) native_ = sweep_.kernel->native();
    faults_.bits |= native_ ? enter(native_, &call) : sweep_.kernel->interpret(call);
    staging_.copy_out();
    if (sweep_.stops_early && std::exchange(faults_.bits, 0)) job_.is_settled = true;
  }

  void report_faults() {
    if (!faults_.bits) return;
    const std::lock_guard lock(job_.faults_mutex);
    job_.faults.bits |= faults_.bits;
    for (uint64_t bits = faults_.bits; bits; bits &= bits - 1)
      job_.faults.values[std::countr_zero(bits)] = faults_.values[std::countr_zero(bits)];
  }

 private:
  void move_to(int64_t outer, int64_t row, int64_t column) {
    const size_t axes = sweep_.extents.size(), loops = sweep_.outer_extents.size();
    const auto advance = [&](const int64_t* strides, size_t pitch, int64_t steps) {
      for (size_t i = 0; i < operands_.size(); ++i)
        bases_[i] += static_cast<uint64_t>(steps * strides[i * pitch] * unit_of(operands_[i]));
    };
    std::copy_n(words_, operands_.size(), bases_);
    if (row) advance(&sweep_.strides[0], axes, row);
    if (column) advance(&sweep_.strides[1], axes, column);
    for (size_t loop = loops; loop-- > 0; outer /= sweep_.outer_extents[loop])
      advance(&sweep_.outer_strides[loop], loops, outer % sweep_.outer_extents[loop]);
  }

  Job& job_;
  const Sweep& sweep_;
  const std::vector<Operand>& operands_;
  kernel::Entry native_;
  char* scratch_;
  Staging staging_;
  uint64_t *words_, *bases_;
  int64_t *extents_, *strides_;
  Faults faults_;
};

void work(void* context, int index) {
  Job& job = *static_cast<Job*>(context);
  const StandardFloatMode mode;
  Worker worker(job, index);
  for (int i = 0; i < job.workers; ++i) {
    Share& share = job.shares[(index + i) % job.workers];
    for (int64_t tile; !job.is_settled &&
                       (tile = share.next.fetch_add(1, std::memory_order_relaxed)) < share.end;)
      worker.run_tile(tile);
  }
  worker.report_faults();
}

}  // namespace

bool run_in_tiles(const Sweep& sweep, kernel::Entry native, const uint64_t* arguments,
                  uint64_t hints, Faults& faults) {
  const double nanoseconds = sweep.nanoseconds * (native ? 1 : tuning::kInterpreterSlowdown);
  const int threads = threads_for(nanoseconds);
  const bool is_tall = native && sweep.has_tall_columns;
  int64_t wanted = threads == 1 || is_tall ? threads : threads * tuning::kTilesPerThread;
  if (sweep.stops_early) wanted = std::max(wanted, tuning::kTilesOfASearch);
  if (!native)
    wanted = std::max(wanted,
                      static_cast<int64_t>(std::min(nanoseconds / tuning::kChangeOverTime, 1e9)));
  const Tiling tiling =
      choose_tiling(sweep, wanted, is_tall ? tuning::kTallColumnGrain : tuning::kColumnGrain);
  const int workers = static_cast<int>(std::min<int64_t>(threads, tiling.count));

  const Buffer memory(workers * (sizeof(Share) + Worker::bytes_needed(sweep)));
  auto* shares = reinterpret_cast<Share*>(memory.data());
  const int64_t each = ceil_div(tiling.count, workers);
  for (int i = 0; i < workers; ++i)
    new (shares + i) Share{{i * each}, std::min((i + 1) * each, tiling.count)};
  Job job{sweep,  arguments, hints,  native,
          tiling, workers,   shares, memory.data() + workers * sizeof(Share),
          faults};
  if (workers == 1)
    work(&job, 0);
  else
    run_workers(workers, work, &job);
  return native || (tiling.count > 1 && sweep.kernel->native());
}

}  // namespace sinter::runtime
