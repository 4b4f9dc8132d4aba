// A program with the best code that there is for it so far.
#pragma once

#include <cstdint>
#include <memory>

#include "kernel/call.hpp"
#include "kernel/program.hpp"

namespace sinter::cache {

class Kernel {
 public:
  /// The process's one Kernel for `program`. Its code stays mapped while the pointer is held.
  static std::shared_ptr<Kernel> of(kernel::Program program);

  const kernel::Program& program() const;

  /// Call before a launch that would take the interpreter about `nanoseconds`. It applies the
  /// backend's policy (look in bundles and on disk, compile now, or queue a compile) and records
  /// the kernel. Returns native code, or null to interpret. With native code at hand it costs a
  /// few loads.
  kernel::Entry prepare(double nanoseconds);

  /// Native code, if it has arrived and the backend allows it: asked between chunks.
  kernel::Entry native() const;

  uint64_t interpret(const kernel::Call& call) const;
};

/// Whether SINTER_RECORD is set.
bool is_recording();
/// Adds a program that this run does not need, but that other sizes would.
void record(const kernel::Program& program);

}  // namespace sinter::cache
