// The fields that our stored formats are made of. Fixed-size numbers are little-endian.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "support/check.hpp"

namespace sinter {

using Bytes = std::vector<uint8_t>;
using ByteSpan = std::span<const uint8_t>;

inline ByteSpan as_bytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

inline std::string_view as_text(ByteSpan bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

struct ByteWriter {
  Bytes bytes;

  template <class T>
  void fixed(T value) {
    for (size_t i = 0; i < sizeof(T); ++i)
      bytes.push_back(static_cast<uint8_t>(static_cast<uint64_t>(value) >> 8 * i));
  }
  /// Seven bits a byte, the lowest first.
  void varint(uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes.push_back(static_cast<uint8_t>(value | 0x80));
    bytes.push_back(static_cast<uint8_t>(value));
  }
  void raw(ByteSpan data) { bytes.insert(bytes.end(), data.begin(), data.end()); }
  void sized(ByteSpan data) {
    varint(data.size());
    raw(data);
  }
};

/// Reads what a ByteWriter wrote. Bytes that are missing or out of range throw a ValueError that
/// begins with `subject`.
class ByteReader {
 public:
  ByteReader(ByteSpan bytes, std::string_view subject) : rest_(bytes), subject_(subject) {}

  ByteSpan raw(uint64_t size) {
    expect_room(size);
    const ByteSpan taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  template <class T>
  T fixed() {
    const ByteSpan field = raw(sizeof(T));
    uint64_t value = 0;
    for (size_t i = 0; i < sizeof(T); ++i) value |= uint64_t{field[i]} << 8 * i;
    return static_cast<T>(value);
  }

  /// Only the shortest spelling is accepted, so that equal contents mean equal bytes.
  template <class T = uint64_t>
  T varint() {
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      const auto byte = fixed<uint8_t>();
      SINTER_CHECK((shift < 63 || byte == 1) && (shift == 0 || byte != 0), ValueError,
                   "{} holds a malformed number", subject_);
      value |= uint64_t{byte & 0x7fu} << shift;
      if (byte < 0x80) break;
    }
    SINTER_CHECK(value <= static_cast<uint64_t>(std::numeric_limits<T>::max()), ValueError,
                 "{} holds the number {} where at most {} fits", subject_, value,
                 std::numeric_limits<T>::max());
    return static_cast<T>(value);
  }

  ByteSpan sized() { return raw(varint()); }

  /// The number of items that follow, each of at least `item_size` bytes. It is safe to allocate.
  size_t count(size_t item_size) {
    const auto items = varint<uint32_t>();
    expect_room(uint64_t{items} * item_size);
    return items;
  }

  ByteSpan rest() const { return rest_; }

  void expect_end() const {
    SINTER_CHECK(rest_.empty(), ValueError, "{} has {} bytes after its end", subject_,
                 rest_.size());
  }

 private:
  void expect_room(uint64_t size) const {
    SINTER_CHECK(size <= rest_.size(), ValueError, "{} is cut short", subject_);
  }

  ByteSpan rest_;
  std::string_view subject_;
};

}  // namespace sinter
