// What the generator needs to know of an instruction set.
#pragma once

#include "kernel/analysis/loops.hpp"
#include "support/isa.hpp"

namespace sinter::jit {

using kernel::Combine;
using kernel::Id;
using kernel::IndexedProgram;
using kernel::Instruction;
using kernel::kNone;
using kernel::Operand;
using kernel::Prim;
using kernel::Program;
using kernel::Type;

inline constexpr int kCacheLine = 64;

struct Target {
  Isa isa;

  bool is_x86() const { return isa != Isa::Neon; }
  bool is_avx512() const { return isa == Isa::X86V4; }

  int vector_bytes() const { return is_avx512() ? 64 : isa == Isa::X86V3 ? 32 : 16; }
  /// How many elements fill a register.
  int lanes_of(Type type) const { return vector_bytes() / size_of(type); }
  int vector_registers() const { return is_avx512() || isa == Isa::Neon ? 32 : 16; }

  bool has_fma() const { return isa != Isa::X86V2; }
  bool converts_halves() const { return isa != Isa::X86V2; }
  /// Whether vectors of 64-bit integers convert to and from Float64.
  bool converts_longs() const { return is_avx512() || isa == Isa::Neon; }
  /// Whether a load or a store can leave out lanes of this type.
  bool masks(Type type) const { return is_avx512() || (isa == Isa::X86V3 && size_of(type) >= 4); }
  /// Whether masks of this many lanes are best written `x < 0`, for an I32 `x`. Without mask
  /// registers, LLVM narrows any other mask that leaves its block, and widens it for every use.
  bool has_wide_masks(int lanes) const { return !is_avx512() && lanes == lanes_of(Type::I32); }
  /// Whether there are masked gathers and scatters. Without a mask, many CPUs gather more slowly
  /// than they load each lane.
  bool gathers(Type type) const { return is_avx512() && size_of(type) >= 4; }
  /// ARM cores notice a stream of stores by themselves.
  bool bypasses_cache() const { return is_x86(); }
};

}  // namespace sinter::jit
