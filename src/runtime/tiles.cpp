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

namespace sinter::runtime {
namespace {

using kernel::Operand;

constexpr int64_t kTilesPerThread = 8;
constexpr double kChangeOverNanoseconds = 500'000;
// Whole cache lines and whole vectors of any type.
constexpr int64_t kColumnGrain = 256, kStagedRowGrain = 64;

// What one element adds to an operand's base.
int64_t unit_of(const Operand& operand) {
  return operand.role == Operand::Role::Position ? 1 : kernel::size_of(operand.type);
}

struct Tiling {
  int64_t rows, columns;  // of one tile
  int64_t down, across;   // tiles in the rows and columns of the pass
  int64_t count;
};

Tiling choose_tiling(const Pass& pass, int64_t wanted) {
  const int64_t all_rows = pass.extents[0], all_columns = pass.splits_columns ? pass.extents[1] : 1;
  int64_t outer = 1;
  for (const int64_t extent : pass.outer_extents) outer *= extent;
  const int64_t pieces = ceil_div(wanted, outer);
  const int64_t rows = std::min(
      pass.most_rows,
      round_up(ceil_div(all_rows, pieces), pass.most_rows < INT64_MAX ? kStagedRowGrain : 1));
  const int64_t columns = std::min(
      pass.most_columns, round_up(ceil_div(all_columns, ceil_div(pieces, all_rows)), kColumnGrain));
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
  const Pass& pass;
  const uint64_t* arguments;
  uint64_t hints;
  kernel::Entry native;
  Tiling tiling;
  int workers;
  Share* shares;
  char* memory;  // `Worker::bytes_needed` for each
  Faults& faults;
  std::mutex faults_mutex{};
};

class Worker {
 public:
  static size_t bytes_needed(const Pass& pass) {
    const size_t words =
        pass.bindings.size() + pass.operand_count + pass.extents.size() + pass.strides.size();
    return round_up(pass.scratch_bytes, 64) + round_up(8 * words, 64);
  }

  Worker(Job& job, int index)
      : job_(job),
        pass_(job.pass),
        operands_(pass_.kernel->program().operands),
        native_(job.native),
        scratch_(job.memory + index * bytes_needed(pass_)),
        staging_(pass_, scratch_) {
    words_ = reinterpret_cast<uint64_t*>(scratch_ + round_up(pass_.scratch_bytes, 64));
    bases_ = words_ + pass_.bindings.size();
    extents_ = reinterpret_cast<int64_t*>(bases_ + pass_.operand_count);
    strides_ = std::copy(pass_.extents.begin(), pass_.extents.end(), extents_);
    std::copy(pass_.strides.begin(), pass_.strides.end(), strides_);
    bind(pass_, job.arguments, words_);
    for (const size_t operand : pass_.in_scratch)
      words_[operand] += reinterpret_cast<uintptr_t>(scratch_);
  }

  void run_tile(int64_t tile) {
    const Tiling& tiling = job_.tiling;
    const int64_t column = tile % tiling.across * tiling.columns;
    const int64_t row = tile / tiling.across % tiling.down * tiling.rows;
    extents_[0] = std::min(tiling.rows, pass_.extents[0] - row);
    if (pass_.splits_columns) extents_[1] = std::min(tiling.columns, pass_.extents[1] - column);
    move_to(tile / tiling.across / tiling.down, row, column);
    staging_.copy_in(bases_, extents_, strides_);
    const kernel::Call call{
        bases_,    words_ + pass_.operand_count, extents_, strides_, pass_.helpers, faults_.values,
        job_.hints};
    if (!native_) native_ = pass_.kernel->native();
    faults_.bits |= native_ ? enter(native_, &call) : pass_.kernel->interpret(call);
    staging_.copy_out();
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
    const size_t axes = pass_.extents.size(), loops = pass_.outer_extents.size();
    const auto advance = [&](const int64_t* strides, size_t pitch, int64_t steps) {
      for (size_t i = 0; i < operands_.size(); ++i)
        bases_[i] += static_cast<uint64_t>(steps * strides[i * pitch] * unit_of(operands_[i]));
    };
    std::copy_n(words_, operands_.size(), bases_);
    if (row) advance(&pass_.strides[0], axes, row);
    if (column) advance(&pass_.strides[1], axes, column);
    for (size_t loop = loops; loop-- > 0; outer /= pass_.outer_extents[loop])
      advance(&pass_.outer_strides[loop], loops, outer % pass_.outer_extents[loop]);
  }

  Job& job_;
  const Pass& pass_;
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
    for (int64_t tile; (tile = share.next.fetch_add(1, std::memory_order_relaxed)) < share.end;)
      worker.run_tile(tile);
  }
  worker.report_faults();
}

}  // namespace

bool run_in_tiles(const Pass& pass, kernel::Entry native, const uint64_t* arguments, uint64_t hints,
                  Faults& faults) {
  const double nanoseconds = pass.nanoseconds * (native ? 1 : kInterpreterSlowdown);
  const int threads = threads_for(nanoseconds);
  int64_t wanted = threads == 1 ? 1 : threads * kTilesPerThread;
  if (!native)
    wanted =
        std::max(wanted, static_cast<int64_t>(std::min(nanoseconds / kChangeOverNanoseconds, 1e9)));
  const Tiling tiling = choose_tiling(pass, wanted);
  const int workers = static_cast<int>(std::min<int64_t>(threads, tiling.count));

  const Buffer memory(workers * (sizeof(Share) + Worker::bytes_needed(pass)));
  auto* shares = reinterpret_cast<Share*>(memory.data());
  const int64_t each = ceil_div(tiling.count, workers);
  for (int i = 0; i < workers; ++i)
    new (shares + i) Share{{i * each}, std::min((i + 1) * each, tiling.count)};
  Job job{pass,   arguments, hints,  native,
          tiling, workers,   shares, memory.data() + workers * sizeof(Share),
          faults};
  if (workers == 1)
    work(&job, 0);
  else
    run_workers(workers, work, &job);
  return native || (tiling.count > 1 && pass.kernel->native());
}

}  // namespace sinter::runtime
