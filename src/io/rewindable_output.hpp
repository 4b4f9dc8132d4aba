#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

#include "os/output.hpp"
#include "support/check.hpp"

namespace sinter::io {

/// An output for a writer that goes back to fill in a header, and then on to the end, as libzip
/// does for each member. If the output cannot seek, the bytes wait here until that has happened.
class RewindableOutput {
 public:
  explicit RewindableOutput(const Path& path) : output_(path) {}

  void write(std::string_view bytes) {
    if (output_.can_seek()) return output_.write(bytes);
    held_.replace(position_ - sent_, bytes.size(), bytes);
    position_ += bytes.size();
  }

  uint64_t seek(int64_t offset, int whence) {
    if (output_.can_seek()) return output_.seek(offset, whence);
    const uint64_t end = sent_ + held_.size();
    const uint64_t to = (whence == SEEK_SET ? 0 : whence == SEEK_CUR ? position_ : end) + offset;
    SINTER_CHECK(to >= sent_ && to <= end, IoError, "cannot seek in it; save to a regular file");
    if (position_ < end && to == end) send();
    return position_ = to;
  }

  void commit() {
    send();
    output_.commit();
  }

 private:
  void send() {
    output_.write(held_);
    sent_ += held_.size();
    held_.clear();
  }

  os::Output output_;
  std::string held_;
  uint64_t sent_ = 0, position_ = 0;
};

}  // namespace sinter::io
