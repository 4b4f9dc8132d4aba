// Events, summed up in rows.
#pragma once

#include <map>
#include <string>

#include "profile/event.hpp"

namespace sinter::profile {

class Table {
 public:
  /// Work on any further subjects shares one row.
  static constexpr size_t kMaxRows = 4096;

  struct Row {
    uint64_t calls = 0;
    Clock::duration time{};
    std::string operands;  ///< of the largest call
    std::string remark;    ///< of the latest call of that size
    double elements = -1;
    bool sizes_vary = false;
  };

  void add(const Event& event);
  bool empty() const { return rows_.empty(); }
  /// Whole lines: a heading, the rows with the slowest first, and their total.
  std::string text() const;

 private:
  std::map<Subject, Row> rows_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace sinter::profile
