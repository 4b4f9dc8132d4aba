// The JIT plugin, which is loaded when one of these is first called. Each throws an Error with the
// reason if it cannot be. Where other threads may fork, hold a CompilerTurn.
#pragma once

#include <string>

#include "kernel/native_code.hpp"
#include "native/formats.hpp"

namespace sinter::native {

/// "LLVM 19.1.7 in /usr/lib/libsinter_jit.so"
std::string describe_compiler();
/// Throws unless this process can compile kernels and run them.
void check_jit();
/// Whether loading has been tried and has failed. Asking does not try.
bool compiler_is_missing();

kernel::NativeCode compile(ByteSpan program, Isa isa);
/// LLVM IR or assembly.
std::string compile_to_text(ByteSpan program, Isa isa, kernel::Artifact wanted);

inline CodeView view_of(const kernel::NativeCode& code) {
  return {code.isa, code.entry, code.image};
}

}  // namespace sinter::native
