// Hashes: the names of kernels, and checksums.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "kernel/program.hpp"
#include "support/bytes.hpp"

namespace sinter::native {

/// The 128-bit XXH3 hash of a serialized program.
struct Key {
  uint64_t high = 0, low = 0;

  auto operator<=>(const Key&) const = default;
};

Key key_of(ByteSpan program);
/// All 32 hex digits.
std::string to_hex(const Key& key);
/// The first 12, by which people know a kernel.
std::string to_text(const Key& key);

uint64_t checksum(ByteSpan bytes);

/// A few words to tell kernels apart: "f32 u8 -> f32, 19 instructions, exp sum".
std::string summary_of(const kernel::Program& program);

}  // namespace sinter::native
