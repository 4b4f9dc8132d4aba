#include "runtime/launch.hpp"

#include <unistd.h>

#include "math/helpers.hpp"
#include "runtime/allocator.hpp"
#include "runtime/staging.hpp"
#include "runtime/threads.hpp"
#include "runtime/tiles.hpp"
#include "support/check.hpp"

namespace sinter::runtime {
namespace {

// Returns whether native code ran.
bool run_pass(const Launch& launch, const Pass& pass, const uint64_t* arguments, uint64_t hints,
              Faults& faults) {
  // Each pass is charged the whole launch, so that a hot kernel turns native as a whole.
  const kernel::Entry native = pass.kernel->prepare(launch.nanoseconds * kInterpreterSlowdown);
  if (!pass.is_one_call) return run_in_tiles(pass, native, arguments, hints | pass.hints, faults);
  call_once(pass, arguments, hints, faults, [&](const kernel::Call* call) {
    return native ? enter(native, call) : pass.kernel->interpret(*call);
  });
  return native != nullptr;
}

}  // namespace

void seal(Pass& pass) {
  lay_out_tiles(pass);
  pass.helpers = math::helper_table();
  pass.is_one_call = pass.nanoseconds < kParallelNanoseconds && pass.outer_extents.empty() &&
                     pass.staged.empty() && pass.scratch_bytes == 0 &&
                     pass.bindings.size() <= kMaxWordsOfOneCall;
}

void run_passes(const Launch& launch, uint64_t* arguments, uint64_t hints, Faults& faults) {
  Buffer scratch;
  if (launch.scratch_bytes) {
    scratch = Buffer(launch.scratch_bytes);
    arguments[launch.scratch_argument] = reinterpret_cast<uintptr_t>(scratch.data());
  }
  bool all_native = true;
  for (size_t i = 0; i < launch.passes.size() && !(i >= launch.first_writing_pass && faults.bits);
       ++i)
    all_native &= allocating(
        "evaluate", [&] { return run_pass(launch, launch.passes[i], arguments, hints, faults); });
  count(all_native ? Counter::JitLaunches : Counter::InterpreterLaunches);
}

int64_t streaming_bytes() {
  static const int64_t bytes = [] {
    constexpr int64_t kUsualCache = 16 << 20;
    int64_t cache = sysconf(_SC_LEVEL3_CACHE_SIZE);
    if (cache <= 0) cache = kUsualCache;
    return cache / 2;  // other cores and other data have the rest
  }();
  return bytes;
}

}  // namespace sinter::runtime
