// Writing LLVM IR. The rest of the generator sees LLVM only through this class.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "jit/llvm/target.hpp"

namespace llvm {
class BasicBlock;
class Module;
class Value;
}  // namespace llvm

namespace sinter::jit {

class Emitter;

inline constexpr const char* kEntryName = "kernel";
inline constexpr int kMaxParts = 16;

/// `parts` vectors of `lanes` lanes each; or, with no lanes, one scalar that stands for any number.
struct Shape {
  int lanes = 0;
  int parts = 1;

  int elements() const { return lanes * parts; }
  bool operator==(const Shape&) const = default;
};

/// An operation on a Value is emitted for all its parts in a row. The parts are independent, so
/// their instructions interleave one by one and hide each other's latency.
/// Default-constructed, it is "not given". Addresses are I64 values.
struct Value {
  Emitter* emitter = nullptr;
  Type type = Type::Bool;
  Shape shape;
  std::array<llvm::Value*, kMaxParts> parts{};

  explicit operator bool() const { return emitter != nullptr; }
  bool varying() const { return shape.lanes != 0; }
  Value part(int index) const { return {emitter, type, {shape.lanes, 1}, {parts[index]}}; }
};

/// A Value that can be assigned to. It ends up in registers.
struct Variable {
  Value slots;
};

using Block = llvm::BasicBlock*;

enum class Odds : uint8_t { Rare, Even, Usual };

/// The iterations of a VectorLoop that the code being written works on.
struct Chunk {
  Shape shape;
  Value size;    ///< I64: the number of lanes in use; not given if all are
  Value active;  ///< the same as a mask
  /// Where to go to have the chunk done again by more careful code, while that is still possible.
  Block retry = nullptr;
};

class Emitter {
 public:
  /// Starts the function kEntryName in `module`.
  Emitter(llvm::Module& module, Target target);
  ~Emitter();

  const Target target;
  Chunk chunk;

  /// The address of the kernel::Call.
  Value argument();
  /// Returns `result` and completes the function.
  void finish(const Value& result);

  Value constant(Type type, uint64_t bits);
  /// A U32 whose bits LLVM cannot see, and so cannot rewrite its uses for.
  Value hidden_constant(uint32_t bits);
  /// One vector.
  Value constants(Type type, std::span<const uint64_t> bits);
  /// The address of read-only bytes.
  Value table(std::span<const std::byte> bytes);
  /// The address of new stack memory.
  Value stack(int bytes, int alignment = kCacheLine);
  /// The address of stack memory for one Value, the same for every use of `index`.
  Value spill_area(int index);

  /// LLVM's own instruction for a primitive from Add to ToHalf. Unlike `compute`, it leaves
  /// undefined an integer division that overflows or is by 0, a shift by the width or more, and a
  /// conversion out of range, and it assumes that the target has the instruction.
  Value apply(Prim prim, Type type, const Value& a, const Value& b = {}, const Value& c = {});
  /// Calls an intrinsic on each part of the vector arguments, and gives it the scalars as they are.
  Value intrinsic(std::string_view name, Type type, std::initializer_list<Value> arguments);
  /// Calls the function at `address`, which takes integers or addresses and returns nothing.
  void call(const Value& address, std::span<const Value> arguments);

  /// A scalar in every lane, spread where it is defined and so outside loops. A vector is
  /// unchanged.
  Value broadcast(const Value& value, Shape shape);
  /// The same elements in vectors of `lanes` lanes.
  Value regroup(const Value& value, int lanes);
  /// For each part, the lanes `indices` of it.
  Value shuffle(const Value& value, std::span<const int> indices);
  /// The bytes of each part as lanes of another size.
  Value reinterpret(const Value& value, Type type);
  /// The I32 that the I64 `value` was converted from, if it was; else `value`.
  Value before_widening(const Value& value);
  Value extract(const Value& value, int element);
  Value assemble(std::span<const Value> scalars);
  /// The low bits of a scalar as one vector of Bools.
  Value to_mask(const Value& bits, int lanes);
  /// A scalar: whether any lane of the Bool `mask` is set.
  Value any(const Value& mask);

  /// These read and write consecutive elements. Lanes whose `mask` is clear are read as 0.
  Value load(Type type, Shape shape, const Value& address, const Value& mask = {});
  void store(const Value& value, const Value& address, const Value& mask = {});
  /// A store past the cache. The address must be aligned to a part's size, or to a cache line.
  void stream(const Value& value, const Value& address);
  void fence_streams();
  void prefetch(const Value& address);
  Value gather(Type type, const Value& addresses, const Value& mask);
  void scatter(const Value& value, const Value& addresses, const Value& mask);

  Variable variable(const Value& initial);
  Value read(const Variable& variable);
  void write(const Variable& variable, const Value& value);

  Block new_block(const char* name);
  Block current_block() const;
  void enter(Block block);
  void jump(Block block);
  void branch(const Value& condition, Block if_set, Block if_clear, Odds odds = Odds::Even);
  /// At the start of a block with two predecessors, the value of the one that came before.
  Value merge(const Value& a, Block from_a, const Value& b, Block from_b);
  /// Runs `derive`, which must not branch, right where the scalar `value` is defined.
  void beside(const Value& value, const std::function<void()>& derive);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The parts of `values`, one after the other, as one Value.
Value join(std::span<const Value> values);

}  // namespace sinter::jit
