#include "differential/long/comparison.hpp"

#include <algorithm>

#include "differential/long/shrink.hpp"
#include "support/format.hpp"
#include "support/memory_meter.hpp"
#include "support/work_meter.hpp"

namespace sinter::test {
namespace {

using Fault = Verdict::Fault;

std::vector<size_t> reads_of(const Script& script, Pace pace) {
  std::vector<size_t> reads;
  Runner runner(pace);
  for (const Statement& statement : script) {
    const Tensor read = runner.run(statement);
    reads.push_back(read.defined() ? std::hash<std::string>()(elements_of(read)) : 0);
  }
  return reads;
}

std::string excess_text(const char* unit, double as_written, double stepwise) {
  return format("{} {} as written, and {} op by op", std::llround(as_written), unit,
                std::llround(stepwise));
}

}  // namespace

Usage usage_of(const Script& script, Pace pace, double most_work) {
  set_backend(Backend::Interpreter);
  const MemoryMeter memory;
  const WorkMeter kernels(most_work);
  Usage usage;
  try {
    usage.reads = reads_of(script, pace);
  } catch (const WorkMeter::Exhausted&) {
    usage.stopped = true;
  }
  usage.work = kernels.work() + kWorkPerAllocatedByte * static_cast<double>(memory.total_bytes());
  usage.peak_bytes = static_cast<double>(memory.peak_bytes());
  return usage;
}

Verdict judge(const Script& script, const Usage& stepwise, const Usage& as_written) {
  if (!as_written.stopped && as_written.reads != stepwise.reads) {
    const auto at =
        std::ranges::mismatch(as_written.reads, stepwise.reads).in1 - as_written.reads.begin();
    return {Fault::Bits, format("`{}` reads other bits than op by op", to_cpp(script[at]))};
  }
  if (as_written.work > kWorkBound(stepwise.work))
    return {Fault::Work, (as_written.stopped ? "stopped at " : "") +
                             excess_text("instructions", as_written.work, stepwise.work)};
  if (as_written.peak_bytes > kMemoryBound(stepwise.peak_bytes))
    return {Fault::Memory, "a peak of " + excess_text("KiB", as_written.peak_bytes / 1024,
                                                      stepwise.peak_bytes / 1024)};
  return {};
}

Verdict judge(const Script& script) {
  const Usage stepwise = usage_of(script, Pace::Stepwise);
  const double most_work = kHopelessFactor * kWorkBound(stepwise.work);
  return judge(script, stepwise, usage_of(script, Pace::AsWritten, most_work));
}

std::string report_long(const Case& tested) {
  Verdict last = judge(tested.script);
  if (last.fault == Fault::None) return "";
  const Script shrunk = shrink_long(tested, [&](const Script& candidate) {
    const Verdict verdict = judge(candidate);
    if (verdict.fault != last.fault) return false;
    last = verdict;
    return true;
  });
  return format("{}  // {}\n", to_cpp(shrunk), last.text);
}

}  // namespace sinter::test
