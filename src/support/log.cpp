#include "support/log.hpp"

#include <cstdio>
#include <cstdlib>

namespace sinter {

bool is_switched_on(const char* variable) {
  const std::string_view value = variable ? variable : "";
  return !value.empty() && value != "0" && value != "off";
}

bool is_logging() { return is_switched_on(std::getenv("SINTER_LOG")); }

void write_log_line(std::string_view text) {
  const std::string line = format("sinter: {}\n", text);
  std::fwrite(line.data(), 1, line.size(), stderr);
}

std::string to_text(const Stopwatch& stopwatch) {
  const int64_t microseconds =
      (std::chrono::steady_clock::now() - stopwatch.start) / std::chrono::microseconds(1);
  if (microseconds < 1000) return format("{} us", microseconds);
  return format("{}.{} ms", microseconds / 1000, microseconds / 100 % 10);
}

}  // namespace sinter
