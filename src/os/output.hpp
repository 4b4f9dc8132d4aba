#pragma once

#include <cstdint>
#include <optional>
#include <sinter/path.hpp>
#include <string_view>

#include "os/replacement.hpp"

namespace sinter::os {

/// New contents for a file, which take the place of the old ones at `commit` and not before.
/// Links are followed and permissions kept. A pipe or a device is written directly.
class Output {
 public:
  explicit Output(const Path& path);

  void write(std::string_view bytes);
  bool can_seek() const { return replacement_.has_value(); }
  /// As lseek.
  uint64_t seek(int64_t offset, int whence);
  void commit();

 private:
  int descriptor() const { return replacement_ ? replacement_->descriptor() : direct_.get(); }

  std::optional<Replacement> replacement_;
  Descriptor direct_;
};

}  // namespace sinter::os
