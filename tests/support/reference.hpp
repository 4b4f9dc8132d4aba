// The meaning of a kernel::Program, spelled out one number at a time. It shares nothing with the
// backends but the formulas of src/math.
#pragma once

#include <cstdint>

#include "kernel/call.hpp"
#include "kernel/program.hpp"

namespace sinter::test {

/// Is told what a run does.
class Witness {
 public:
  virtual void accessed(int slot, int64_t position) = 0;
  virtual void faulted(int bit, int64_t culprit) = 0;

 protected:
  ~Witness() = default;
};

/// As a kernel::Entry.
uint64_t run_reference(const kernel::Program& program, const kernel::Call& call,
                       Witness* witness = nullptr);

}  // namespace sinter::test
