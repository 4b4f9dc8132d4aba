#include "runtime/tuner.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>
#include <utility>

#include "native/choices.hpp"
#include "native/host.hpp"
#include "native/process.hpp"
#include "os/per_thread.hpp"
#include "os/process.hpp"
#include "profile/span.hpp"
#include "runtime/threads.hpp"
#include "runtime/tiles.hpp"
#include "runtime/trial.hpp"
#include "support/check.hpp"
#include "support/log.hpp"
#include "support/recent.hpp"

namespace sinter::runtime {
namespace {

using enum Option;
using native::Launches;

// The options that could matter to a launch, and the rule's choice among them.
struct Range {
  Options open = 0;
  Variant start;
};

// A row that is read again for each row of the others does not count. Nor does a view that follows
// another through the core's cache.
bool has_several_inputs(const Sweep& sweep, const uint64_t* arguments) {
  const std::vector<kernel::Operand>& operands = sweep.kernel->program().operands;
  std::array<uint64_t, 2> lowest{UINT64_MAX, UINT64_MAX}, highest{};
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].role != kernel::Operand::Role::Input) continue;
    const bool has_rows = sweep.strides[i * sweep.extents.size()] != 0;
    const uint64_t address = arguments[sweep.bindings[i].argument];
    lowest[has_rows] = std::min(lowest[has_rows], address);
    highest[has_rows] = std::max(highest[has_rows], address);
  }
  const bool counted = highest[true] != 0;
  return highest[counted] != 0 &&
         std::cmp_greater(highest[counted] - lowest[counted], native::host_caches().own);
}

bool has_short_rows(const Sweep& sweep) {
  return sweep.splits_columns && sweep.extents[1] < tuning::kNarrowPrefetchRowLanes;
}

// Beside gathers, and loads that skip elements, the hardware loses track even of plain streams.
bool reads_unevenly(const Sweep& sweep) {
  if (!sweep.staged.empty()) return false;
  const kernel::Program& program = sweep.kernel->program();
  return std::ranges::any_of(program.code, [&](const kernel::Instruction& in) {
    if (in.prim != kernel::Prim::Load || !in.varying) return false;
    return (in.a != kernel::kNone && program.code[in.a].varying) ||
           (sweep.splits_columns &&
            std::abs(sweep.strides[in.slot * sweep.extents.size() + 1]) > 1);
  });
}

// Streaming stores can make a kernel quicker at the cost of the next, which its own time does not
// show. So they are open only to data that would leave the cache anyway. Several inputs are several
// streams for the hardware to prefetch, and one alone gains by being made into several.
Range range_by_size(const Sweep& sweep, const uint64_t* arguments, bool is_native, bool in_place) {
  Range range{options(PrefetchedStores, PlainStores), {}};
  if (sweep.bytes <= tuning::kFewestPrefetchedBytes) return range;
  const native::Caches& caches = native::host_caches();
  if (sweep.bytes <= static_cast<double>(caches.own)) return range;
  range.open |= knob_of(NoPrefetch);
  const double share = sweep.bytes / static_cast<double>(caches.shared);
  if (share > tuning::kTriedStreamingShare && !in_place) range.open |= options(StreamingStores);
  if (share > tuning::kStreamingShare)
    range.start = range.start.with(
        (range.open & options(StreamingStores)) |
        options(is_native && has_several_inputs(sweep, arguments) ? NoPrefetch : PrefetchPages));
  if ((is_native && has_short_rows(sweep)) ||
      (range.start.has(NoPrefetch) && reads_unevenly(sweep)))
    range.start = range.start.with(options(PrefetchAhead));
  return range;
}

Range range_of(const Sweep& sweep, const uint64_t* arguments, bool is_native, int threads,
               bool in_place) {
  Range range = range_by_size(sweep, arguments, is_native, in_place);
  if (std::ranges::count(sweep.staged, 0, &StagedOperand::across)) range.open |= knob_of(LowTiles);
  if (threads > 1) range.open |= options(AllThreads, OneThread);
  if (threads > 2) range.open |= options(HalfTheThreads);
  range.start = range.start.with(range.open & tuner_settings().forced);
  return range;
}

uint64_t shape_of(const Sweep& sweep) {
  uint64_t hash = 0;
  for (const auto* numbers : {&sweep.extents, &sweep.outer_extents, &sweep.strides})
    for (const int64_t number : *numbers) hash = mix(hash * 0x9e3779b97f4a7c15, number);
  return hash;
}

// Fewer threads may have won only since another program had the CPUs, so they must win again.
Trial first_trial(const Launches& launches, const Range& range) {
  const std::optional<native::ChoiceNote> note =
      tuner_settings().forced ? std::nullopt : native::recall_choice(launches);
  if (!note) return {range.start, range.open};
  return {range.start.with(note->chosen & range.open), range.open,
          note->tried & ~options(AllThreads)};
}

// Each thread has its own, so that a launch takes no lock.
Trial& trial_of(const Launches& launches, const Range& range) {
  struct Entry {
    Launches launches;
    Options open;
    Trial trial;
  };
  auto& recent = os::PerThread<Recent<Entry, 256>>::mine();
  const uint64_t hash = mix(launches.kernel.low, launches.size);
  Entry* entry = recent.find(
      hash, [&](const Entry& e) { return e.launches == launches && e.open == range.open; });
  if (entry) return entry->trial;
  return recent
      .insert(hash,
              std::make_unique<Entry>(Entry{launches, range.open, first_trial(launches, range)}))
      .trial;
}

// While the trial rests, the estimate will do.
template <class Run>
double time_of(const Trial& trial, const Sweep& sweep, Run run) {
  if (trial.is_settled()) return run(), sweep.nanoseconds;
  const native::Clock::time_point start = native::Clock::now();
  run();
  return std::chrono::duration<double, std::nano>(native::Clock::now() - start).count();
}

void keep_outcome(const Launches& launches, const Trial& trial, Options open) {
  native::remember_choice(launches, {trial.best().chosen() & open, trial.tried()});
  if (trial.is_settled() && is_logging())
    log_event("kernel {}: tuned to {}", launches.kernel, names_of(trial.best().chosen() & open));
}

void tell_profile(Variant variant, Options open) {
  if (profile::is_on()) profile::Span::remark(names_of(variant.chosen() & open));
}

struct FromEnvironment {
  TunerSettings settings = TunerSettings::parse(os::environment("SINTER_TUNE"));
};

}  // namespace

TunerSettings TunerSettings::parse(std::string_view text) {
  TunerSettings settings;
  for (const auto piece : std::views::split(text, ',')) {
    const std::string_view word(piece.begin(), piece.end());
    if (const std::optional<Option> option = option_named(word)) {
      settings.forced = (settings.forced & ~knob_of(*option)) | options(*option);
      continue;
    }
    settings.is_on = word == "on" || word == "1";
    SINTER_CHECK(settings.is_on || word == "off" || word == "0", ValueError,
                 "SINTER_TUNE: '{}' is unknown; use on, off, or some of {}", word,
                 names_of(~Options{0}));
  }
  return settings;
}

const TunerSettings& tuner_settings() { return native::the<FromEnvironment>().settings; }

bool run_tuned(const Sweep& sweep, kernel::Entry native, const uint64_t* arguments, uint64_t hints,
               Faults& faults) {
  const double estimate = sweep.nanoseconds * (native ? 1 : tuning::kInterpreterSlowdown);
  const int threads = sweep.is_one_call ? 1 : threads_for(estimate);
  const auto run = [&](Variant variant) {
    return run_in_tiles(sweep, {native, variant.threads_of(threads), variant}, arguments,
                        hints | variant.hints(), faults);
  };
  if (sweep.nanoseconds < tuning::kLeastTunedTime) return run({});
  const bool in_place = hints & kernel::kInPlace;
  const Range range = range_of(sweep, arguments, native, threads, in_place);
  if (!native) return run(range.start);
  if (!tuner_settings().is_on || native::settled_policy().backend == Backend::Precompiled) {
    tell_profile(range.start, range.open);
    return run(range.start);
  }

  const Launches launches{
      sweep.kernel->key(),
      static_cast<uint8_t>(std::bit_width(static_cast<uint64_t>(std::min(sweep.bytes, 0x1p62)))),
      in_place, static_cast<uint16_t>(threads), static_cast<uint16_t>(range.start.chosen())};
  Trial& trial = trial_of(launches, range);
  const uint64_t shape = shape_of(sweep);
  if (trial.record(shape, time_of(trial, sweep, [&] { run(trial.next(shape)); })))
    keep_outcome(launches, trial, range.open);
  tell_profile(trial.best(), range.open);
  return true;
}

}  // namespace sinter::runtime
