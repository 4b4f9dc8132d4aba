// Compares what a long script reads and costs as written with the same op by op.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "differential/generator.hpp"
#include "differential/long/runner.hpp"

namespace sinter::test {

/// As written, a script may cost `factor * stepwise + slack`.
struct Bound {
  double factor, slack;

  double operator()(double stepwise) const { return factor * stepwise + slack; }
};

inline constexpr Bound kWorkBound{2, 200'000};
/// The slack is what pending results may keep alive, and what is allocated between two checks.
inline constexpr Bound kMemoryBound{2, (64 + 32) << 20};
/// Snapshots and other copies are made outside kernels, but each needs new memory.
inline constexpr double kWorkPerAllocatedByte = 1.0 / 64;
/// A run that would do this many times the work that it may is stopped.
inline constexpr double kHopelessFactor = 4;

struct Usage {
  double work = 0, peak_bytes = 0;
  bool stopped = false;
  std::vector<size_t> reads;  ///< a hash of the elements for each statement
};

/// Runs the script on the interpreter, until its kernels have done `most_work`.
Usage usage_of(const Script& script, Pace pace, double most_work = INFINITY);

struct Verdict {
  enum class Fault { None, Bits, Work, Memory };

  Fault fault = Fault::None;
  std::string text{};
};

Verdict judge(const Script& script, const Usage& stepwise, const Usage& as_written);
Verdict judge(const Script& script);

/// Nothing if the case passes; else a shrunk script as C++, and what goes wrong in it.
std::string report_long(const Case& tested);

}  // namespace sinter::test
