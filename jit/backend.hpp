// From a program to machine code, by way of LLVM's code generator and ORC.
#pragma once

#include <string>

#include "jit/llvm/target.hpp"
#include "kernel/native_code.hpp"

namespace sinter::jit {

/// These throw an Error that says what went wrong.
kernel::NativeCode compile_to_image(const Program& program, Target target);
std::string compile_to_ir(const Program& program, Target target);
std::string compile_to_assembly(const Program& program, Target target);

const char* llvm_version();

}  // namespace sinter::jit
