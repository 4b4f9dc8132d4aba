#include "jit/vector/lanes.hpp"

#include <cstddef>
#include <cstring>

#include "jit/memory/memory.hpp"
#include "jit/memory/operands.hpp"

namespace sinter::jit {
namespace {

constexpr int kTableEntries = 16;

// The register's worth of `table` that starts at `offset`, in every part.
Value table_register(Emitter& emitter, std::span<const std::byte> table, size_t offset, Type type,
                     int parts) {
  std::vector<uint64_t> entries(emitter.target.lanes_of(type));
  for (uint64_t& entry : entries) {
    if (offset < table.size()) std::memcpy(&entry, &table[offset], size_of(type));
    offset += size_of(type);
  }
  return join(std::vector(parts, emitter.constants(type, entries)));
}

// One register of the table, permuted by the low bits of `index`.
Value permute(Type type, std::span<const std::byte> table, size_t offset, const Value& index) {
  Emitter& emitter = *index.emitter;
  const int parts = index.shape.parts;
  if (emitter.target.is_avx512()) {
    const Type bits = bits_of(index).type;
    const char* name =
        size_of(type) == 4 ? "llvm.x86.avx512.permvar.si.512" : "llvm.x86.avx512.permvar.di.512";
    const Value entries = table_register(emitter, table, offset, bits, parts);
    return bitcast(emitter.intrinsic(name, bits, {entries, index}), type);
  }
  Value words = index;
  if (size_of(type) == 8) words = (index << 1) | (index << 33) | 0x1p32;
  const Value entries = table_register(emitter, table, offset, Type::U32, parts);
  words = emitter.reinterpret(words, Type::U32);
  return emitter.reinterpret(emitter.intrinsic("llvm.x86.avx2.permd", Type::U32, {entries, words}),
                             type);
}

// Selects among the permuted registers that hold the `count` entries from `first` on.
Value look_up_in_registers(Type type, std::span<const std::byte> table, int first, int count,
                           const Value& index) {
  const size_t offset = static_cast<size_t>(first) * size_of(type);
  if (count <= index.shape.lanes) return permute(type, table, offset, index);
  const int half = count / 2;
  const Value low = look_up_in_registers(type, table, first, half, index);
  if (offset + static_cast<size_t>(half) * size_of(type) >= table.size()) return low;
  return select((index & half) == 0, low,
                look_up_in_registers(type, table, first + half, half, index));
}

// NEON looks bytes up in two registers at once.
Value look_up_bytes(Type type, std::span<const std::byte> table, const Value& index) {
  Emitter& emitter = *index.emitter;
  const auto half = [&](size_t k) {
    return table_register(emitter, table, k * emitter.target.vector_bytes(), Type::U8,
                          index.shape.parts);
  };
  const Value bytes = emitter.reinterpret(bits_of(index) * 0x04040404 + 0x03020100, Type::U8);
  return emitter.reinterpret(
      emitter.intrinsic("llvm.aarch64.neon.tbl2", Type::U8, {half(0), half(1), bytes}), type);
}

}  // namespace

Value look_up(Type type, std::span<const std::byte> table, const Value& index) {
  Emitter& emitter = *index.emitter;
  const int lanes = emitter.target.lanes_of(type);
  if (emitter.target.vector_bytes() >= 32 && size_of(type) >= 4 && index.varying()) {
    const Value found =
        look_up_in_registers(type, table, 0, kTableEntries, to_whole_vectors(index, lanes));
    return from_whole_vectors(found, index.shape);
  }
  if (!emitter.target.is_x86() && size_of(type) == 4 && index.shape.lanes == lanes &&
      std::ssize(table) <= 2L * emitter.target.vector_bytes())
    return look_up_bytes(type, table, index);
  // Lanes that are not in use may hold any index.
  std::vector<std::byte> padded(table.begin(), table.end());
  padded.resize(static_cast<size_t>(kTableEntries) * size_of(type));
  const Value offsets = cast(index & (kTableEntries - 1), Type::I64) * size_of(type);
  return gather_all(type, emitter.table(padded), offsets);
}

Value call_helper(math::Helper helper, const Value& a, const Value& b, const Value& c) {
  Emitter& emitter = *a.emitter;
  const Shape shape = a.varying() ? a.shape : b.varying() ? b.shape : c.shape;
  const Value arguments[] = {emitter.spill_area(0), emitter.spill_area(1), emitter.spill_area(2),
                             integer(emitter, std::max(shape.elements(), 1))};
  if (c) emitter.store(emitter.broadcast(c, shape), arguments[0]);
  emitter.store(emitter.broadcast(a, shape), arguments[1]);
  emitter.store(emitter.broadcast(b, shape), arguments[2]);
  emitter.call(call_entry(emitter, offsetof(kernel::Call, helpers), static_cast<int>(helper)),
               arguments);
  return emitter.load(a.type, shape, arguments[0]);
}

}  // namespace sinter::jit
