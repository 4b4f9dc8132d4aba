// Runs a program block by block on precompiled loops, with the bits that native code gives.
#pragma once

#include <cstdint>
#include <memory>

#include "kernel/call.hpp"
#include "kernel/program.hpp"
#include "support/isa.hpp"

namespace sinter::interpreter {

struct Code;

/// A program made ready to run. Any number of threads may run one at once.
class Routine {
 public:
  Routine(const kernel::Program& program, Isa isa);
  ~Routine();

  /// As a kernel::Entry. After a thread's first run it allocates nothing.
  uint64_t run(const kernel::Call& call) const;

 private:
  std::unique_ptr<const Code> code_;
};

/// Sets `to[r * to_stride + c] = from[c * from_stride + r]` for r below `rows` and c below
/// `columns`, on elements of 1, 2, 4, 8 or 16 bytes, with register transposes.
void transpose(int element_size, const void* from, int64_t from_stride, void* to, int64_t to_stride,
               int64_t rows, int64_t columns);

}  // namespace sinter::interpreter
