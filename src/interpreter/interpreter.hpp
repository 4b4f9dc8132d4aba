// Runs a program block by block on precompiled loops, with the bits that native code gives.
#pragma once

#include <atomic>
#include <cstdint>

#include "interpreter/folding.hpp"
#include "kernel/call.hpp"
#include "kernel/program.hpp"
#include "support/isa.hpp"

namespace sinter::interpreter {

struct Code;

/// A program made ready to run. Any number of threads may run one at once.
class Routine {
 public:
  /// `program` must outlive it.
  Routine(const kernel::Program& program, Isa isa)
      : program_(program), isa_(isa), folding_(program) {}
  ~Routine();

  /// As a kernel::Entry. After a thread's first run with rows of that length it allocates nothing.
  uint64_t run(const kernel::Call& call) const;

 private:
  const Code& code_for(const kernel::Call& call) const;

  const kernel::Program& program_;
  const Isa isa_;
  const Folding folding_;
  mutable std::atomic<const Code*> plain_{nullptr}, folded_{nullptr};
};

/// Sets `to[r * to_stride + c] = from[c * from_stride + r]` for r below `rows` and c below
/// `columns`, on elements of 1, 2, 4, 8 or 16 bytes, with register transposes.
void transpose(int element_size, const void* from, int64_t from_stride, void* to, int64_t to_stride,
               int64_t rows, int64_t columns);

}  // namespace sinter::interpreter
