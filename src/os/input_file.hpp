#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "os/descriptor.hpp"

namespace sinter::os {

/// A file, a pipe or a device to read from. Failures throw an IoError with only the cause.
class InputFile {
 public:
  explicit InputFile(const std::string& path);

  /// Known for a regular file alone.
  std::optional<uint64_t> size() const { return size_; }
  /// Returns 0 only at the end. What has no size is read in order, whatever `position` says.
  size_t read_some(void* out, size_t size, uint64_t position) const;
  /// All of a regular file, in pages that are copied when they are written.
  std::shared_ptr<char> map() const;

  Descriptor take_descriptor() && { return std::move(file_); }

 private:
  Descriptor file_;
  std::optional<uint64_t> size_;
};

}  // namespace sinter::os
