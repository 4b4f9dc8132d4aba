// A printed table, taken apart again.
#pragma once

#include <gmock/gmock.h>

#include <regex>
#include <sinter/profile.hpp>
#include <sstream>
#include <string>
#include <vector>

namespace sinter::test {

struct Row {
  int calls;
  std::string kind, kernel, what;

  friend void PrintTo(const Row& row, std::ostream* out) {
    *out << row.calls << " x " << row.kind << " " << row.kernel << " " << row.what;
  }
};

inline std::vector<Row> all_rows(const std::string& table) {
  static const std::regex pattern(
      R"( *[\d.]+ [num]?s +[\d.]+% +(\d+) +[\d.]+ [num]?s +(\w+) +([0-9a-f]{12})? *(.+))");
  std::vector<Row> rows;
  std::istringstream lines(table);
  std::smatch cells;
  for (std::string line; std::getline(lines, line);)
    if (std::regex_match(line, cells, pattern))
      rows.push_back({std::stoi(cells[1]), cells[2], cells[3], cells[4]});
  return rows;
}

inline std::string text_of(const Profile& profile) {
  return (std::ostringstream() << profile).str();
}

/// Without overhead, which depends on what ran before.
inline std::vector<Row> rows_of(const std::string& table) {
  std::vector<Row> rows = all_rows(table);
  std::erase_if(rows, [](const Row& row) { return row.kind == "overhead"; });
  return rows;
}
inline std::vector<Row> rows_of(const Profile& profile) { return rows_of(text_of(profile)); }

MATCHER_P2(Ran, calls, start, "") { return arg.calls == calls && arg.what.starts_with(start); }

}  // namespace sinter::test
