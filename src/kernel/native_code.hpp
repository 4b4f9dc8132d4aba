// The form in which compiled kernels are run, cached and bundled, and the plugin that makes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/isa.hpp"

namespace sinter::kernel {

/// Machine code and its constants, fully linked. It refers to nothing outside itself and runs at
/// any page-aligned address, read-only.
struct NativeCode {
  Isa isa = Isa::Portable;
  uint32_t entry = 0;  ///< the offset of the kernel::Entry
  std::vector<uint8_t> image;
};

enum class Artifact : uint32_t { Image, LlvmIr, Assembly };

/// Receives the image and its entry, or text; or, if compiling failed, the reason.
using Deliver = void (*)(void* context, const void* bytes, size_t size, uint32_t entry);

/// All that the JIT plugin exports, under the name kCompilerSymbol.
struct Compiler {
  uint32_t generator_version;
  const char* llvm_version;
  /// Takes a serialized program and calls `deliver` once. It may run on several threads at once.
  bool (*compile)(const void* program, size_t size, Isa isa, Artifact wanted, Deliver deliver,
                  void* context);
};

inline constexpr const char* kCompilerSymbol = "sinter_jit_compiler";

}  // namespace sinter::kernel
