#include "runtime/launch.hpp"

#include "math/helpers.hpp"
#include "runtime/allocator.hpp"
#include "runtime/staging.hpp"
#include "runtime/tuner.hpp"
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
  return run_tuned(sweep, native, arguments, hints | sweep.hints, faults);
}

void seal(Sweep& sweep) {
  lay_out_tiles(sweep);
  sweep.helpers = math::helper_table();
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
  launch.is_brief = launch.sweeps.size() == 1 && launch.sweeps[0].is_one_call &&
                    launch.nanoseconds < tuning::kLeastTunedTime;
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

}  // namespace sinter::runtime
