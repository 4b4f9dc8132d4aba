#include "profile/table.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

#include "support/format.hpp"

namespace sinter::profile {
namespace {

using Nanoseconds = std::chrono::duration<double, std::nano>;
using Entry = std::pair<const Subject, Table::Row>;

std::string with_decimals(double x, int decimals) {
  char text[32];
  return {text, std::to_chars(text, text + sizeof text, x, std::chars_format::fixed, decimals).ptr};
}

// To three digits: "12.3 ms".
std::string time_text(Nanoseconds time) {
  constexpr const char* kUnits[] = {"ns", "us", "ms", "s"};
  double x = time.count();
  size_t unit = 0;
  for (; x >= 999.5 && unit + 1 < std::size(kUnits); ++unit) x /= 1000;
  const int decimals = unit == 0 || x >= 99.95 ? 0 : x >= 9.995 ? 1 : 2;
  return format("{} {}", with_decimals(x, decimals), kUnits[unit]);
}

std::string line_of(const std::array<std::string, 6>& cells, const std::string& last) {
  constexpr int kWidths[] = {7, 6, 8, 8, -11, -12};  // negative for text, which is set to the left
  std::string line;
  for (size_t i = 0; i < cells.size(); ++i) {
    const std::string padding(std::max<ptrdiff_t>(std::abs(kWidths[i]) - std::ssize(cells[i]), 0),
                              ' ');
    line += (kWidths[i] < 0 ? cells[i] + padding : padding + cells[i]) + "  ";
  }
  return line + last + "\n";
}

std::string line_of(const Entry& entry, Nanoseconds total) {
  const auto& [subject, row] = entry;
  const Nanoseconds time = row.time;
  const size_t space = subject.kernels.find(' ');
  std::string what = subject.name + row.operands;
  if (row.sizes_vary) what += " (the largest of several sizes)";
  if (space != std::string::npos) what += format(" (with{})", subject.kernels.substr(space));
  if (!row.remark.empty()) what += format(" [{}]", row.remark);
  return line_of(
      {time_text(time), with_decimals(total.count() > 0 ? 100 * time / total : 0, 1) + "%",
       to_text(row.calls), time_text(time / row.calls), name_of(subject.kind),
       subject.kernels.substr(0, space)},
      what);
}

void count_call(Table::Row& row, const Event& event) {
  ++row.calls;
  row.time += event.duration - event.nested;
}

}  // namespace

void Table::add(const Event& event) {
  const Label& label = event.label;
  if (rows_.size() >= kMaxRows && !rows_.contains(label.subject))
    return count_call(rows_[{.name = "all that found no room in this table"}], event);
  Row& row = rows_[label.subject];
  row.sizes_vary |= row.calls > 0 && row.operands != label.operands;
  count_call(row, event);
  if (label.elements >= row.elements) row.remark = label.remark;
  if (label.elements <= row.elements) return;
  row.operands = label.operands;
  row.elements = label.elements;
}

std::string Table::text() const {
  const Clock::duration elapsed = Clock::now() - start_;
  std::vector<const Entry*> entries;
  Clock::duration total{};
  for (const Entry& entry : rows_) {
    entries.push_back(&entry);
    total += entry.second.time;
  }
  std::ranges::sort(entries, {},
                    [](const Entry* e) { return std::pair(-e->second.time, e->first); });
  std::string text = line_of({"time", "share", "calls", "per call", "kind", "kernel"}, "what ran");
  for (const Entry* entry : entries) text += line_of(*entry, total);
  return text + format("{} in these rows, and {} since the profile began\n", time_text(total),
                       time_text(elapsed));
}

}  // namespace sinter::profile
