#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sinter {

/// The pieces between the separators, empty ones too.
inline std::vector<std::string> split_at(std::string_view text, char separator) {
  std::vector<std::string> pieces(1);
  for (const char c : text) {
    if (c == separator)
      pieces.emplace_back();
    else
      pieces.back() += c;
  }
  return pieces;
}

}  // namespace sinter
