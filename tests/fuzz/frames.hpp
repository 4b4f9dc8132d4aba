#pragma once

#include <algorithm>

#include "fuse/plan.hpp"
#include "kernel/serialize.hpp"
#include "native/formats.hpp"
#include "native/key.hpp"
#include "problem/resize.hpp"
#include "problem/serialize.hpp"
#include "problem/text.hpp"

namespace sinter::test {

/// Puts a sound frame of the same version around what would be the payload of each frame.
inline Bytes reframed(const native::Format& format, ByteSpan bytes) {
  const size_t trailer = sizeof(uint64_t), header = frame(format, {}).size() - trailer;
  ByteWriter out;
  while (!bytes.empty()) {
    ByteSpan part = bytes.first(std::min(as_text(bytes).find(format.signature, 1), bytes.size()));
    bytes = bytes.subspan(part.size());
    native::Format own = format;
    if (part.size() >= header + trailer) {
      own.version = std::clamp<uint32_t>(part[format.signature.size()], 1, format.version);
      part = part.subspan(header, part.size() - header - trailer);
    }
    out.raw(frame(own, part));
  }
  return std::move(out.bytes);
}

/// Calls `parse`, which may throw ValueError, on `bytes`. No mutation gets past a checksum, so it
/// also calls it on them reframed.
template <class Parse>
void parse_raw_and_reframed(const native::Format& format, ByteSpan bytes, Parse parse) {
  const Bytes sound = reframed(format, bytes);
  for (const ByteSpan file : {bytes, ByteSpan(sound)}) {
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

/// Throws ValueError, or finds a problem that has only this spelling, and can be printed and
/// planned, also with one size changed.
inline void check_problem(ByteSpan bytes) {
  const problem::Owned owned = problem::deserialize(bytes);
  SINTER_ASSERT(std::ranges::equal(serialize(owned.problem), bytes));
  SINTER_ASSERT(!to_text(owned.problem).empty());
  fuse::make_plan(owned.problem);
  const problem::Resizer resizer(owned.problem);
  if (resizer.symbols().empty()) return;
  const problem::Assignment change{resizer.symbols().front().variable, 33};
  if (const auto resized = resizer.resized({&change, 1})) fuse::make_plan(resized->problem);
}

}  // namespace sinter::test
