#include "runtime/launch.hpp"

#include <unistd.h>

#include "math/helpers.hpp"
#include "runtime/allocator.hpp"
#include "runtime/staging.hpp"
#include "runtime/threads.hpp"
#include "runtime/tiles.hpp"
#include "support/check.hpp"
#include "support/tuning.hpp"

namespace sinter::runtime {
namespace {

// Returns whether native code ran.
bool run_sweep(const Launch& launch, const Sweep& sweep, const uint64_t* arguments, uint64_t hints,
               Faults& faults) {
  // Each sweep is charged the whole launch, so that a hot kernel turns native as a whole.
  const kernel::Entry native =
      sweep.kernel->prepare(launch.nanoseconds * tuning::kInterpreterSlowdown);
  if (!sweep.is_one_call)
    return run_in_tiles(sweep, native, arguments, hints | sweep.hints, faults);
  call_once(sweep, arguments, hints, faults, [&](const kernel::Call* call) {
    return native ? enter(native, call) : sweep.kernel->interpret(*call);
  });
  return native != nullptr;
}

void seal(Sweep& sweep) {
  lay_out_tiles(sweep);
  sweep.helpers = math::helper_table();
  sweep.hints &= ~kernel::kStreaming;
  if (sweep.bytes > static_cast<double>(streaming_bytes())) sweep.hints |= kernel::kStreaming;
  sweep.is_one_call = sweep.nanoseconds < tuning::kParallelTime && sweep.outer_extents.empty() &&
                      sweep.staged.empty() && sweep.scratch_bytes == 0 && !sweep.stops_early &&
                      sweep.bindings.size() <= kMaxWordsOfOneCall;
}

}  // namespace

void seal(Launch& launch) {
  launch.nanoseconds = 0;
  for (Sweep& sweep : launch.sweeps) {
    seal(sweep);
    launch.nanoseconds += sweep.nanoseconds;
  }
}

bool run_uncounted(const Launch& launch, uint64_t* arguments, uint64_t hints, Faults& faults) {
  Buffer scratch;
  if (launch.scratch_bytes) {
    scratch = Buffer(launch.scratch_bytes);
    arguments[launch.scratch_argument] = reinterpret_cast<uintptr_t>(scratch.data());
  }
  bool all_native = true;
  for (size_t i = 0; i < launch.sweeps.size() && !(i >= launch.first_writing_sweep && faults.bits);
       ++i)
    all_native &= allocating(
        "evaluate", [&] { return run_sweep(launch, launch.sweeps[i], arguments, hints, faults); });
  return all_native;
}

void run_sweeps(const Launch& launch, uint64_t* arguments, uint64_t hints, Faults& faults) {
  count(run_uncounted(launch, arguments, hints, faults) ? Counter::JitLaunches
                                                        : Counter::InterpreterLaunches);
}

int64_t streaming_bytes() {
  static const int64_t bytes = [] {
    int64_t cache = sysconf(_SC_LEVEL3_CACHE_SIZE);
    if (cache <= 0) cache = tuning::kUsualCacheBytes;
    return cache / 2;  // other cores and other data have the rest
  }();
  return bytes;
}

}  // namespace sinter::runtime
