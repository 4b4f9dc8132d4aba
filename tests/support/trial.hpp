// Holds a backend to the reference on one program:
//
//   const Trial trial(random_program(seed));
//   EXPECT_EQ(trial.disagreement(entry), "") << trial.text();
#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "kernel/call.hpp"
#include "kernel/program.hpp"
#include "support/random.hpp"

namespace sinter::test {

/// How far a channel and an offset together may lead from an operand's position.
inline constexpr int kReach = 64;

/// A program and a call of it, but for the memory.
struct Launch {
  kernel::Program program;
  std::vector<int64_t> extents;
  std::vector<int64_t> strides;  ///< as in kernel::Call
  std::vector<uint64_t> scalars{};
  /// Pairs of an operand and an earlier one, with equal strides, whose memory it shares.
  std::vector<std::pair<int, int>> aliases{};
  uint64_t hints = 0;
  uint64_t seed = 0;  ///< of the data
  /// Without infinities and NaNs, which would swallow a long sum.
  bool tame = false;
};

/// The bits of a number, with more than their share of edge cases unless `tame`.
uint64_t random_number(Random& random, kernel::Type type, bool tame);

class Trial {
 public:
  using Run = std::function<uint64_t(const kernel::Call&)>;

  /// Makes up the data, and runs the reference on it.
  explicit Trial(Launch launch);

  const kernel::Program& program() const { return launch_.program; }
  /// The program and its arguments.
  std::string text() const;

  /// Calls `run` twice: with the memory that the program names ending at guard pages, and beginning
  /// at them. Returns the first difference from the reference, or nothing. All NaNs count as equal.
  std::string disagreement(const Run& run) const;

 private:
  class Recorder;
  /// The positions from `first` up to `end`.
  struct Memory {
    int owner = 0;
    int64_t first = 0, end = 0;
    std::vector<char> before{}, after{};
  };

  void make_up(int slot);
  std::string disagreement(const Run& run, bool at_end) const;
  std::string compare(int slot, const char* actual) const;
  kernel::Call call(const uint64_t* bases, int64_t* fault_values) const;

  Launch launch_;
  std::vector<Memory> memories_;
  std::vector<uint64_t> bases_;
  uint64_t faults_ = 0;
  std::set<std::pair<int, int64_t>> culprits_;
};

}  // namespace sinter::test
