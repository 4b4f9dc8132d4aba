#include "io/errors.hpp"

namespace sinter::io {

std::string in_quotes(std::string_view text) {
  constexpr size_t kLongest = 120;
  std::string shown = "'";
  for (const char c : text.substr(0, kLongest)) shown += c >= ' ' && c <= '~' ? c : '?';
  return shown + (text.size() > kLongest ? "...'" : "'");
}

}  // namespace sinter::io
