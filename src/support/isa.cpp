#include "support/isa.hpp"

#include <cstdlib>

#include "support/check.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace sinter {
namespace {

constexpr const char* kNames[] = {"portable", "x86-64-v2", "x86-64-v3", "x86-64-v4", "aarch64"};

#if defined(__x86_64__)
struct Leaf {
  unsigned a = 0, b = 0, c = 0, d = 0;
  explicit Leaf(unsigned number) { __get_cpuid_count(number, 0, &a, &b, &c, &d); }
};

bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

// The register files that the operating system saves on a context switch.
unsigned enabled_state() {
  unsigned low = 0, high = 0;
  asm volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

Isa detect() {
  constexpr unsigned kYmmState = 0x06, kZmmState = 0xe6;
  const Leaf basic(1), structured(7), extended(0x80000001);
  if (!has_all(basic.c, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT))
    return Isa::Portable;
  if (!has_all(basic.c, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C | bit_MOVBE) ||
      !has_all(structured.b, bit_AVX2 | bit_BMI | bit_BMI2) || !has_all(extended.c, bit_LZCNT) ||
      !has_all(enabled_state(), kYmmState))
    return Isa::X86V2;
  if (!has_all(structured.b,
               bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL) ||
      !has_all(enabled_state(), kZmmState))
    return Isa::X86V3;
  return Isa::X86V4;
}
#elif defined(__aarch64__)
Isa detect() { return Isa::Neon; }
#else
Isa detect() { return Isa::Portable; }
#endif

Isa choose() {
  const char* name = std::getenv("SINTER_CPU");
  if (!name || !*name) return hardware_isa();
  const std::optional<Isa> named = isa_named(name);
  SINTER_CHECK(named, ValueError,
               "SINTER_CPU: '{}' is unknown; use x86-64-v2, x86-64-v3, x86-64-v4 or aarch64", name);
  return runs_on(*named, hardware_isa()) ? *named : hardware_isa();
}

}  // namespace

const char* isa_name(Isa isa) { return kNames[static_cast<int>(isa)]; }

std::optional<Isa> isa_named(std::string_view name) {
  if (name == "host" || name == "native") return hardware_isa();
  for (size_t i = 0; i < std::size(kNames); ++i)
    if (name == kNames[i]) return static_cast<Isa>(i);
  return std::nullopt;
}

Isa hardware_isa() {
  static const Isa isa = detect();
  return isa;
}

Isa active_isa() {
  static const Isa isa = choose();
  return isa;
}

bool runs_on(Isa code, Isa machine) {
  if (code == Isa::Neon || machine == Isa::Neon) return code == machine || code == Isa::Portable;
  return code <= machine;
}

}  // namespace sinter
