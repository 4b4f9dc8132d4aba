// Translating a program to LLVM IR.
#pragma once

#include "jit/llvm/target.hpp"

namespace llvm {
class Module;
}

namespace sinter::jit {

/// Defines the kernel::Entry named kEntryName in `module`.
void generate(const Program& program, Target target, llvm::Module& module);

}  // namespace sinter::jit
