// What a profile is told about one piece of work.
#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <string>

namespace sinter::profile {

using Clock = std::chrono::steady_clock;

enum class Kind : uint8_t { Native, Interpreted, Library, Overhead };

inline const char* name_of(Kind kind) {
  constexpr const char* kNames[] = {"native", "interpreted", "library", "overhead"};
  return kNames[static_cast<int>(kind)];
}

/// What makes two pieces of work share a row. It holds no sizes, so a table does not grow with
/// them.
struct Subject {
  Kind kind = Kind::Overhead;
  std::string name{};     ///< "exp, sum"
  std::string kernels{};  ///< their names, separated by spaces

  auto operator<=>(const Subject&) const = default;
};

struct Label {
  Subject subject;
  std::string operands{};  ///< follows the name: " on Float32 [2, 5], giving Float32 [2, 1]"
  double elements = 0;     ///< in those operands
  std::string remark{};    ///< how it was run: "streaming-stores,no-prefetch"

  auto operator<=>(const Label&) const = default;
};

struct Event {
  Label label;
  Clock::time_point start{};
  Clock::duration duration{};
  Clock::duration nested{};  ///< the part of `duration` that went to other events
};

}  // namespace sinter::profile
