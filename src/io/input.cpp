#include "io/input.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "io/errors.hpp"

namespace sinter::io {
namespace {

[[noreturn]] void cut_short(std::string_view what, uint64_t wanted, uint64_t left) {
  fail<IoError>("the file is cut short: {} should have {} bytes, but {} are left", what, wanted,
                left);
}

}  // namespace

std::optional<uint64_t> Input::remaining() const {
  if (!size_) return std::nullopt;
  return *size_ - position_;
}

void Input::require(uint64_t size, std::string_view what) const {
  if (size_ && size > *remaining()) cut_short(what, size, *remaining());
}

void Input::read(void* out, uint64_t size, std::string_view what) {
  require(size, what);
  for (uint64_t done = 0; done < size;) {
    const size_t count = read_some(static_cast<char*>(out) + done, size - done, position_);
    if (count == 0) cut_short(what, size, done);
    done += count;
    position_ += count;
  }
}

std::string Input::read_text(size_t size, std::string_view what) {
  require(size, what);
  std::string text(size, '\0');
  read(text.data(), size, what);
  return text;
}

uint64_t Input::read_integer(size_t size, std::string_view what) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t value = 0;
  read(&value, size, what);
  return value;
}

void Input::skip(uint64_t size, std::string_view what) {
  require(size, what);
  if (can_seek()) {
    position_ += size;
    return;
  }
  char unused[4096];
  for (uint64_t done = 0; done < size; done += sizeof unused)
    read(unused, std::min<uint64_t>(sizeof unused, size - done), what);
}

std::shared_ptr<void> Input::map(uint64_t size, uint64_t alignment) {
  if (!size_ || size > *remaining() || position_ % alignment != 0) return nullptr;
  const std::shared_ptr<char> whole = mapping();
  if (!whole) return nullptr;
  return {whole, whole.get() + std::exchange(position_, position_ + size)};
}

FileInput::FileInput(const Path& path, Loading loading) : file_(path.string()), loading_(loading) {
  size_ = file_.size();
}

size_t FileInput::read_some(void* out, size_t size, uint64_t position) {
  return file_.read_some(out, size, position);
}

std::shared_ptr<char> FileInput::mapping() {
  if (!mapping_ && loading_ == Loading::Map) mapping_ = file_.map();
  return mapping_;
}

}  // namespace sinter::io
