// Lines on standard error.
#pragma once

#include <chrono>
#include <string_view>

#include "support/format.hpp"

namespace sinter {

/// For the value of an environment variable: false for null, "", "0" and "off".
bool is_switched_on(const char* variable);
/// Whether SINTER_LOG is set.
bool is_logging();
/// Writes one line, whole even if other threads or processes write too.
void write_log_line(std::string_view text);

/// For SINTER_LOG.
template <class... Values>
void log_event(std::string_view pattern, const Values&... values) {
  if (is_logging()) write_log_line(format(pattern, values...));
}

/// For what the user asked for and does not get, though results stay right. Always written.
template <class... Values>
void warn(std::string_view pattern, const Values&... values) {
  write_log_line("warning: " + format(pattern, values...));
}

/// Formats as the time since it was made: "12.3 ms".
struct Stopwatch {
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
};
std::string to_text(const Stopwatch& stopwatch);

}  // namespace sinter
