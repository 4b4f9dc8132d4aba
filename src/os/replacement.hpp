// Writing files so that a failure, or a kill, leaves the old contents whole.
//
// These throw an IoError with only the cause, such as "cannot write it: ...". The caller adds which
// file it is.
#pragma once

#include <fcntl.h>

#include <string>
#include <string_view>

#include "os/descriptor.hpp"

namespace sinter::os {

/// Throws an IoError that says "cannot <action>" and what errno means.
[[noreturn]] void fail_with_errno(std::string_view action);

/// Writes at the file's position, or at its end if it was opened for appending.
void write_all(int file, std::string_view bytes);

/// A new file that takes the place of `target` at `commit`, in one step.
class Replacement {
 public:
  /// A relative `target` is in `folder`, which must stay open.
  Replacement(std::string target, mode_t mode, int folder = AT_FDCWD);
  ~Replacement();
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;

  int descriptor() const { return file_.get(); }
  void commit();

  /// Where the new file needs a name before its commit, a killed process leaves one behind that
  /// begins and ends like this.
  static constexpr std::string_view kPrefix = ".sinter-", kSuffix = ".partial";

 private:
  template <class Create>
  void claim_name(Create create);

  std::string target_;
  int folder_;
  Descriptor file_;
  std::string name_;  // empty while the new file has none
};

}  // namespace sinter::os
