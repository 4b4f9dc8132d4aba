#include "io/errors.hpp"

#include <cerrno>
#include <system_error>

namespace sinter::io {

std::string in_quotes(std::string_view text) {
  constexpr size_t kLongest = 120;
  std::string shown = "'";
  for (const char c : text.substr(0, kLongest)) shown += c >= ' ' && c <= '~' ? c : '?';
  return shown + (text.size() > kLongest ? "...'" : "'");
}

void fail_with_errno(std::string_view action) {
  const int code = errno;
  fail<IoError>("cannot {}: {}", action, std::generic_category().message(code));
}

}  // namespace sinter::io
