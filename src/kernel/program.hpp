// A kernel's program: a loop nest over typed primitives, which both backends run to the same bits.
//
// It holds no sizes, addresses or numbers of the user's; those come with each call (call.hpp).
// Recordings store the enumerators' values, so new ones go at the end.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sinter::kernel {

/// In memory a Bool is a byte: 0 or 1 when stored, true if not 0 when loaded.
enum class Type : uint8_t { Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64 };

constexpr bool is_float(Type t) { return t >= Type::F32; }
constexpr bool is_signed(Type t) { return t >= Type::I8 && t <= Type::I64; }
constexpr bool is_unsigned(Type t) { return t >= Type::U8 && t <= Type::U64; }
constexpr int size_of(Type t) {
  constexpr int8_t kSizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8};
  return kSizes[static_cast<int>(t)];
}

/// An instruction's operands are called a, b and c. Unless said otherwise they have its type.
/// Integers wrap, floats round to nearest once per instruction, and nothing traps.
enum class Prim : uint8_t {
  Constant,  ///< the low bits of `immediate`
  Scalar,    ///< the low bits of the call's scalar number `immediate`
  Extent,    ///< I64: the call's extent of axis `slot`

  /// Opens a loop whose I64 counter, the instruction's value, runs from a up to b, by c or else by
  /// 1. It runs at least once. Until its End it is the index of axis `slot`, unless that is
  /// kNoAxis. a, b and c never vary.
  Loop,
  /// The same, by 1 and on an axis, but with independent iterations that run as vector
  /// lanes. It may hold Loops, which all lanes go through together, but never a VectorLoop.
  /// Unless `immediate` is 0, it is a hint that changes no result: there are about that many lanes
  /// or a small multiple, so Variables should stay in registers, in chunks no wider than that.
  VectorLoop,
  End,  ///< closes loop a, whose values cannot be used afterwards

  /// Reads operand `slot` at its position (see Operand), plus `immediate` elements, plus a elements
  /// if the I64 a is given. If the Bool b is given and false, memory is not touched and the value
  /// is 0.
  Load,
  /// Writes b to operand `slot`, addressed as a Load is, except that a never varies. An input may
  /// be the same memory as an output, so a Load cannot be moved or repeated past a Store. Lanes
  /// that write to one element must have equal values.
  Store,
  Position,  ///< I64: the position of operand `slot`, which has no memory
  /// If the Bool a holds, sets bit `immediate` of the kernel's result and stores the I64 b of one
  /// such lane in that entry of the call's `fault_values`.
  Fault,

  /// Combines a over the iterations of the loop that holds this instruction directly, by the
  /// Combine in `immediate` and starting from its identity. In a Loop that happens in order, and
  /// the value is the running result. In a VectorLoop it has no value, and iteration k (counted
  /// from the loop's start) goes to accumulator k % kAccumulators; at the end accumulator i takes
  /// in i + 16, then i + 8, and so on down to 1. Only float sums and products depend on that.
  Accumulate,
  Total,  ///< the result of Accumulate a, right after its loop's End or another Total

  Add,
  Sub,
  Mul,
  Div,  ///< integers truncate; a divisor of 0 acts as 1, and MIN / -1 is MIN
  Neg,
  Abs,
  Min,  ///< a < b ? a : b, so b if either is NaN
  Max,  ///< a > b ? a : b
  Fma,  ///< floats: a * b + c, rounded once
  Sqrt,
  Floor,
  Ceil,
  Trunc,
  Round,  ///< ties to even

  And,  ///< Bool and integers, like the next two
  Or,
  Xor,
  Shl,  ///< by b modulo the width
  Shr,  ///< by b modulo the width; arithmetic if signed

  Eq,  ///< Bool from two operands of one type, like the next three; only Ne holds for a NaN
  Ne,
  Lt,      ///< not for Bool operands
  Le,      ///< not for Bool operands
  Select,  ///< the Bool a ? b : c

  /// From a's type. To Bool is a != 0. From a float to an integer truncates and saturates, and a
  /// NaN gives 0.
  Convert,
  Bitcast,   ///< from a type of the same size, not Bool
  FromHalf,  ///< F32 from the U16 bits of a Float16
  ToHalf,    ///< the U16 bits of the Float16 nearest to the F32 a
  Call,      ///< the Function in `immediate`, of a and perhaps b

  UnpackBFloat16,  ///< the F32 whose upper 16 bits are the U16 a, and whose others are 0
  PackBFloat16,    ///< U16: the upper 16 bits of the F32 a, with no rounding

  FloorDiv,  ///< signed integers: Div, but rounded down
  MinOrNan,  ///< floats: a if it is NaN, and else Min; so a NaN if either is one
  MaxOrNan,

  /// A place for state that loops carry, which is set to a whenever control reaches it. In a
  /// VectorLoop it always varies. It has no value: only Read and Assign can name it.
  Variable,
  Read,    ///< what Variable a holds now; a later Assign does not change that value
  Assign,  ///< puts b in Variable a; in a VectorLoop, only in one that varies

  /// Combines b, by the Combine in `immediate`, into the element of the Output `slot` at its
  /// position, plus a elements if the I64 a is given. Nothing else in the program may touch the
  /// elements that it names. In a VectorLoop it always varies, and the lanes take effect in order.
  /// In a Loop inside one, only each lane's own updates keep their order, so lanes may meet only
  /// where the order cannot matter.
  Scatter,
};

inline constexpr Prim kLastPrim = Prim::Scatter;

/// Whether the primitive computes a value from its operands, and does nothing else.
constexpr bool is_arithmetic(Prim prim) {
  return prim >= Prim::Add && (prim < Prim::Variable || prim > Prim::Scatter);
}

enum class Function : uint8_t {
#define SINTER_FUNCTION(name, ...) name,
#include "kernel/functions.def"
};

/// On floats, Min and Max propagate a NaN and put -0 below +0, so their order cannot matter.
/// Bool has no Sum or Product. Replace keeps the later value, and is only for a Scatter.
enum class Combine : uint8_t { Sum, Product, Min, Max, Replace };

inline constexpr int kAccumulators = 32;
inline constexpr int kMaxFaults = 64;
/// The bounds of a VectorLoop's hint, which is a power of two.
inline constexpr int kMinFewLanes = 8, kMaxFewLanes = 64;
inline constexpr uint16_t kNoAxis = 0xffff;

/// An instruction's place in `Program::code`, which also names its value.
using Id = int32_t;
inline constexpr Id kNone = -1;

struct Instruction {
  Prim prim = Prim::Constant;
  Type type = Type::Bool;
  /// Whether the value differs between the lanes of the enclosing VectorLoop. A Store, a Fault or
  /// an Accumulate varies if what it consumes or addresses does.
  bool varying = false;
  uint16_t slot = 0;
  Id a = kNone, b = kNone, c = kNone;
  uint64_t immediate = 0;

  bool operator==(const Instruction&) const = default;
};

/// What a program knows of a stride: its value from -kMaxFixedStride to kMaxFixedStride, or
/// nothing.
using Stride = int8_t;
inline constexpr Stride kMaxFixedStride = 8, kAnyStride = 127;

/// A strided array. Its position is its base plus, for each axis, its stride times that axis's
/// index, all counted in elements.
///
/// Interleaved channels are one operand whose stride along the vector axis is their number, and
/// which is accessed at the `immediate` offsets 0, 1 and so on. Memory that no access names must
/// not be touched, not even between channels. Only a Load with varying offsets may also read what
/// lies between two elements that it names.
struct Operand {
  enum class Role : uint8_t {
    Input,
    Output,
    Scratch,   ///< private to the running thread, and in its cache
    Position,  ///< no memory: the base is a number
  };

  Role role = Role::Input;
  Type type = Type::F32;
  std::vector<Stride> strides;  ///< one for each axis

  bool operator==(const Operand&) const = default;
};

/// The outermost loop is a Loop over axis 0, the rows, from 0 to its extent. Only Constant, Scalar,
/// Extent and what is computed from them come before it, and nothing after. To split the work, a
/// caller moves the bases and shortens the extents.
struct Program {
  uint16_t axis_count = 0;
  uint16_t scalar_count = 0;
  std::vector<Operand> operands;
  std::vector<Instruction> code;

  bool operator==(const Program&) const = default;
};

const char* name_of(Type type);
const char* name_of(Prim prim);
const char* name_of(Function function);
const char* name_of(Combine combine);

/// Roughly the number of vector instructions that it takes.
int cost_of(const Instruction& instruction);

/// The bits of the value that leaves others unchanged under `combine`; +0 for a float sum. Replace
/// has none.
uint64_t identity_of(Combine combine, Type type);

/// One instruction a line, indented by loop.
std::string to_text(const Program& program);

}  // namespace sinter::kernel
