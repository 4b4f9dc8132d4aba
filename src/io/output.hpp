#pragma once

#include <cstdint>
#include <sinter/path.hpp>
#include <string>
#include <string_view>

#include "io/descriptor.hpp"

namespace sinter::io {

/// New contents for a file, which take the place of the old ones at `commit` and not before.
/// Links are followed and permissions kept. A pipe or a device is written directly.
class Output {
 public:
  explicit Output(const Path& path);
  ~Output();
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  void write(std::string_view bytes);
  /// As lseek.
  uint64_t seek(int64_t offset, int whence);
  void commit();

 private:
  void open_temporary();

  Descriptor file_;
  std::string target_;     // empty when writing directly
  std::string temporary_;  // empty while the new file has no name
};

}  // namespace sinter::io
