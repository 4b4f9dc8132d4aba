// Bytes to be read once, from first to last.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <sinter/io.hpp>
#include <string>
#include <string_view>
#include <utility>

#include "os/input_file.hpp"

namespace sinter::io {

/// In each method, `what` names the bytes for the error that says that they are cut short.
class Input {
 public:
  virtual ~Input() = default;

  /// Unknown for a pipe.
  std::optional<uint64_t> remaining() const;
  /// Throws if fewer than `size` bytes are known to remain. Call it before allocating for them.
  void require(uint64_t size, std::string_view what) const;

  void read(void* out, uint64_t size, std::string_view what);
  std::string read_text(size_t size, std::string_view what);
  /// A little-endian integer of `size` bytes.
  uint64_t read_integer(size_t size, std::string_view what);
  void skip(uint64_t size, std::string_view what);

  /// The next `size` bytes where they lie, copied on write. If they cannot be had so at a multiple
  /// of `alignment`, the result is null and nothing is consumed.
  std::shared_ptr<void> map(uint64_t size, uint64_t alignment);

 protected:
  std::optional<uint64_t> size_;

 private:
  /// Returns 0 only at the end.
  virtual size_t read_some(void* out, size_t size, uint64_t position) = 0;
  /// Whether `read_some` goes by its `position`.
  virtual bool can_seek() const { return false; }
  virtual std::shared_ptr<char> mapping() { return nullptr; }

  uint64_t position_ = 0;
};

class FileInput final : public Input {
 public:
  explicit FileInput(const Path& path, Loading loading = Loading::Read);

  os::Descriptor take_descriptor() && { return std::move(file_).take_descriptor(); }

 private:
  size_t read_some(void* out, size_t size, uint64_t position) override;
  bool can_seek() const override { return size_.has_value(); }
  std::shared_ptr<char> mapping() override;

  os::InputFile file_;
  Loading loading_;
  std::shared_ptr<char> mapping_;
};

}  // namespace sinter::io
