// The instruction sets that kernels are made for. Bundles and the disk cache store these numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace sinter {

enum class Isa : uint8_t {
  Portable = 0,  ///< whatever the compiler's default target has; the interpreter only
  X86V2 = 1,     ///< SSE4.2
  X86V3 = 2,     ///< AVX2, FMA, F16C
  X86V4 = 3,     ///< AVX-512 F, BW, CD, DQ, VL
  Neon = 4,      ///< aarch64
};

/// "x86-64-v3", "aarch64" and so on.
const char* isa_name(Isa isa);
std::optional<Isa> isa_named(std::string_view name);

/// The best that the CPU has and the operating system enables.
Isa hardware_isa();
/// The one to use: `hardware_isa()`, or a lesser one that SINTER_CPU names.
Isa active_isa();
/// Whether code for `code` runs on `machine`.
bool runs_on(Isa code, Isa machine);

}  // namespace sinter
