#pragma once

#include <algorithm>

#include "kernel/serialize.hpp"
#include "native/formats.hpp"
#include "native/key.hpp"

namespace sinter::test {

/// Calls `parse`, which may throw ValueError, on `bytes`. No mutation gets past a checksum, so it
/// also calls it on a sound frame around what would be their payload.
template <class Parse>
void parse_raw_and_reframed(const native::Format& format, ByteSpan bytes, Parse parse) {
  const size_t trailer = sizeof(uint64_t), header = frame(format, {}).size() - trailer;
  const bool framed = bytes.size() >= header + trailer;
  const Bytes reframed =
      frame(format, framed ? bytes.subspan(header, bytes.size() - header - trailer) : bytes);
  for (const ByteSpan file : {bytes, ByteSpan(reframed)}) {
    try {
      parse(file);
    } catch (const ValueError&) {
    }
  }
}

/// Throws ValueError, or finds a program that has only this spelling and can be printed.
inline void check_program(ByteSpan bytes) {
  const kernel::Program program = kernel::deserialize(bytes);
  SINTER_ASSERT(std::ranges::equal(serialize(program), bytes));
  SINTER_ASSERT(!to_text(program).empty() && !native::summary_of(program).empty());
}

}  // namespace sinter::test
