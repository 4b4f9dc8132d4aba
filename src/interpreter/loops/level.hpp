// What the sources of one instruction set share.
//
// The linker keeps one copy of an inline function, whichever flags it was compiled with. So all
// that is defined here lives in the namespace SINTER_LEVEL, and what is used from elsewhere is
// always inlined. tests/interpreter checks the symbols of the objects.
#pragma once

#include <cstdint>
#include <type_traits>

#include "interpreter/loops.hpp"

// Precedes a loop whose output is either the same memory as an input or apart from it.
#if defined(__clang__)
#define SINTER_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#define SINTER_UNROLLED
#else
#define SINTER_INDEPENDENT _Pragma("GCC ivdep")
#define SINTER_UNROLLED _Pragma("GCC unroll 4")
#endif

namespace sinter::interpreter::SINTER_LEVEL {

using kernel::Combine;
using kernel::Prim;
using kernel::Type;

#if defined(__AVX512F__)
inline constexpr int kVectorBytes = 64;
#elif defined(__AVX2__)
inline constexpr int kVectorBytes = 32;
#else
inline constexpr int kVectorBytes = 16;
#endif

Handler arithmetic_handler(Prim prim, Type result, Type operand, Form form);
Handler function_handler(const kernel::Instruction& instruction);
Handler chain_handler(Type type);
Handler tight_loop_handler(Type type);
Handler extreme_handler(Combine combine, Type type, Form form);
Handler reduce_handler(Reduce reduce, Combine combine, Type type);
Handler move_handler(Move move, int element_size);
Handler scatter_handler(Combine combine, Type type);
Handler channels_handler(bool store, int count, int element_size);
const Command* ramp(const Command* command, Frame& frame);
void transpose(int element_size, const void* from, int64_t from_stride, void* to, int64_t to_stride,
               int64_t rows, int64_t columns);
const ProductLoops* products(DType sums, DType factor);
const LaneLoops& lanes(DType dtype);

/// A Bool in a register is a byte that holds 0 or 1.
using Bool = uint8_t;

/// The unsigned integer of T's size.
template <class T>
using Bits =
    std::conditional_t<sizeof(T) <= 2, std::conditional_t<sizeof(T) == 1, uint8_t, uint16_t>,
                       std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;

/// The type whose loops serve T in operations that give the same bits signed and unsigned.
template <class T>
using Signless = std::conditional_t<std::is_integral_v<T>, Bits<T>, T>;

template <class T>
Bits<T> bits_of(T value) {
  return __builtin_bit_cast(Bits<T>, value);
}

template <class T>
T from_bits(uint64_t bits) {
  return __builtin_bit_cast(T, static_cast<Bits<T>>(bits));
}

template <class T>
T value_in(const Frame& frame, Cell cell) {
  return from_bits<T>(frame.cells[cell]);
}

template <class T>
T* lanes_in(const Frame& frame, Cell cell) {
  return reinterpret_cast<T*>(frame.cells[cell]);
}

/// The block's count, rounded up to whole vectors of the narrowest of the types.
template <class... T>
uint64_t padded_count(const Frame& frame) {
  constexpr uint64_t kBelowLanes = ((kVectorBytes / sizeof(T) - 1) | ...);
  return (static_cast<uint64_t>(frame.count) + kBelowLanes) & ~kBelowLanes;
}

/// Calls `pick` with a value of the C++ type for `type`.
template <class Pick>
Handler with_type(Type type, Pick pick) {
  switch (type) {
    case Type::I8: return pick(int8_t{});
    case Type::I16: return pick(int16_t{});
    case Type::I32: return pick(int32_t{});
    case Type::I64: return pick(int64_t{});
    case Type::Bool:
    case Type::U8: return pick(uint8_t{});
    case Type::U16: return pick(uint16_t{});
    case Type::U32: return pick(uint32_t{});
    case Type::U64: return pick(uint64_t{});
    case Type::F32: return pick(float{});
    case Type::F64: return pick(double{});
  }
  return nullptr;
}

template <class Pick>
Handler with_float(Type type, Pick pick) {
  return type == Type::F32 ? pick(float{}) : pick(double{});
}

}  // namespace sinter::interpreter::SINTER_LEVEL
