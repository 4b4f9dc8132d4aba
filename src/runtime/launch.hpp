// Running a planned kernel.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "native/kernel.hpp"
#include "profile/counters.hpp"
#include "runtime/float_mode.hpp"

namespace sinter::runtime {

/// A word that a kernel is given: an argument of the launch, plus a constant.
/// Argument 0 is always zero.
struct Binding {
  int argument = 0;
  int64_t addend = 0;
};

/// An operand that the program sees as a tile in scratch, contiguous along its axis `lanes`. An
/// input is copied there before each call, and an output from there after it.
struct StagedOperand {
  size_t operand;
  kernel::Operand::Role role;  ///< of the memory; Scratch if there is none
  int lanes;
  int across;  ///< the axis of the tile's rows, along which the memory is contiguous; or -1
  bool whole;  ///< it has room for all of `lanes`; else that is axis 1, which is cut to fit
  // Set by `seal`.
  size_t offset = 0;
  int64_t pitch = 0;  ///< in elements
};

/// One program over one iteration space.
struct Sweep {
  std::shared_ptr<native::Kernel> kernel;
  std::vector<Binding> bindings;  ///< each operand's base, then each scalar
  size_t operand_count = 0;
  std::vector<int64_t> extents,
      strides;  ///< as in kernel::Call, but for staged operands those of their memory

  /// Loops around the program's rows, outermost first, and the strides along them as
  /// `[operand * outer_extents.size() + loop]`.
  std::vector<int64_t> outer_extents, outer_strides;
  bool splits_columns = false;  ///< whether axis 1 can be cut, as the rows can
  /// Each column goes through all steps of a recurrence or all values of a scatter. Threads then
  /// take one tile each, which is as wide as it can be.
  bool has_tall_columns = false;
  /// Its only Fault is no error: it says that the result is settled, and no more tiles need run.
  bool stops_early = false;

  std::vector<StagedOperand> staged;
  int64_t buffer_bytes = 0;        ///< of each thread's scratch, for the program's own use
  std::vector<size_t> in_scratch;  ///< the operands whose bases are offsets into that

  double nanoseconds = 0;  ///< an estimate for native code on one thread
  double bytes = 0;        ///< one of what it reads and writes
  uint64_t hints = 0;

  // Set by `seal`.
  size_t scratch_bytes = 0;                                 ///< the buffers and the tiles
  int64_t most_rows = INT64_MAX, most_columns = INT64_MAX;  ///< of a tile
  bool is_one_call = false;  ///< so small and plain that it needs no tiles
  const void* const* helpers = nullptr;
};

/// The sweeps of one kernel, which hand partial results on through shared scratch.
struct Launch {
  std::vector<Sweep> sweeps;
  /// The sweeps from this one on write the user's memory, and do not run after a fault.
  size_t first_writing_sweep = SIZE_MAX;
  int64_t scratch_bytes = 0;
  int scratch_argument = 0;  ///< where `run` puts the scratch's address

  // Set by `seal`.
  double nanoseconds = 0;
  bool is_brief = false;  ///< one call, and too short to be tuned
};

/// Call when the other fields are set, and whenever their numbers have changed.
void seal(Launch& launch);

struct Faults {
  uint64_t bits = 0;
  /// In work of several kernels, the sites of those before the one that faulted.
  int first_site = 0;
  int64_t values[kernel::kMaxFaults];  ///< valid where `bits` is set
};

/// UBSan would look for a type signature in the bytes before the code, which may not be mapped.
#ifdef __clang__
[[clang::no_sanitize("function")]]
#endif
inline uint64_t enter(kernel::Entry native, const kernel::Call* call) {
  return native(call);
}

inline void bind(const Sweep& sweep, const uint64_t* arguments, uint64_t* words) {
  for (const Binding& binding : sweep.bindings)
    *words++ = arguments[binding.argument] + static_cast<uint64_t>(binding.addend);
}

inline constexpr size_t kMaxWordsOfOneCall = 128;

template <class Code>
[[gnu::always_inline]] inline void call_once(const Sweep& sweep, const uint64_t* arguments,
                                             uint64_t hints, Faults& faults, Code code) {
  uint64_t words[kMaxWordsOfOneCall];
  bind(sweep, arguments, words);
  const kernel::Call call{words,
                          words + sweep.operand_count,
                          sweep.extents.data(),
                          sweep.strides.data(),
                          sweep.helpers,
                          faults.values,
                          hints | sweep.hints};
  const StandardFloatMode mode;
  faults.bits |= code(&call);
}

/// Returns whether it was all native code.
bool run_uncounted(const Launch& launch, uint64_t* arguments, uint64_t hints, Faults& faults);
void run_sweeps(const Launch& launch, uint64_t* arguments, uint64_t hints, Faults& faults);

/// Inline for a small native kernel, which takes no longer than a few calls do.
[[gnu::always_inline]] inline void run(const Launch& launch, uint64_t* arguments, uint64_t hints,
                                       Faults& faults) {
  const Sweep& first = launch.sweeps.front();
  const kernel::Entry native = launch.is_brief ? first.kernel->native() : nullptr;
  if (!native) [[unlikely]]
    return run_sweeps(launch, arguments, hints, faults);
  call_once(first, arguments, hints, faults,
            [&](const kernel::Call* call) { return enter(native, call); });
  count(Counter::JitLaunches);
}

}  // namespace sinter::runtime
