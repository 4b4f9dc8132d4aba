// SINTER_PROFILE: the work of all threads, as a table on standard error or as a trace in a file.
#pragma once

#include <memory>
#include <string>

#include "profile/table.hpp"
#include "profile/trace.hpp"

namespace sinter::profile {

class WholeProcess {
 public:
  /// Null unless the variable asks for a profile.
  static std::unique_ptr<WholeProcess> from_environment();
  /// With no path, it makes a table.
  explicit WholeProcess(std::string trace_path) : trace_path_(std::move(trace_path)) {}

  void add(const Event& event);
  /// A forked child reports only its own work, if it does any, and in a file of its own.
  void start_again_in_child();
  /// A failure is a warning.
  void report() const;

 private:
  void write_trace() const;

  std::string trace_path_;
  bool is_child_ = false;
  Table table_;
  Trace trace_;
};

}  // namespace sinter::profile
