// Machine code in memory that can run it.
#pragma once

#include <cstddef>
#include <string>

#include "kernel/call.hpp"
#include "native/formats.hpp"

namespace sinter::native {

/// A private copy of some code, in pages that are never writable and executable at once.
class Executable {
 public:
  /// Throws Error if the system refuses, or if the process holds too much code already.
  explicit Executable(const CodeView& code);
  ~Executable();
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;

  kernel::Entry entry() const;
  /// Adds a line to /tmp/perf-PID.map, where `perf report` looks up generated code.
  void tell_perf(const std::string& name) const;

 private:
  void release();

  char* pages_ = nullptr;
  size_t size_;
  uint32_t entry_;
};

/// Throws what making a small Executable would.
void check_executable_memory();

}  // namespace sinter::native
