// version, axis count, scalar count, operands (role, type, strides), instructions.
//
// An instruction is its primitive, its type, a byte of flags, and the fields that the flags name.
// Operands are stored as distances back, which mostly fit one byte.
#include "kernel/serialize.hpp"

#include "support/bytes.hpp"

namespace sinter::kernel {
namespace {

constexpr uint8_t kVersion = 1;

enum Flag : uint8_t {
  kHasA = 1,
  kHasB = 2,
  kHasC = 4,
  kHasSlot = 8,
  kHasImmediate = 16,
  kVaries = 32
};

uint8_t flags_of(const Instruction& in) {
  return (in.a != kNone ? kHasA : 0) | (in.b != kNone ? kHasB : 0) | (in.c != kNone ? kHasC : 0) |
         (in.slot ? kHasSlot : 0) | (in.immediate ? kHasImmediate : 0) | (in.varying ? kVaries : 0);
}

void write_instruction(ByteWriter& out, const Instruction& in, Id id) {
  out.fixed(in.prim);
  out.fixed(in.type);
  out.fixed(flags_of(in));
  for (const Id operand : {in.a, in.b, in.c})
    if (operand != kNone) out.varint(static_cast<uint64_t>(int64_t{id} - operand));
  if (in.slot) out.varint(in.slot);
  if (in.immediate) out.varint(in.immediate);
}

Instruction read_instruction(ByteReader& reader, Id id) {
  Instruction in{.prim = reader.fixed<Prim>(), .type = reader.fixed<Type>()};
  const auto flags = reader.fixed<uint8_t>();
  in.varying = flags & kVaries;
  if (flags & kHasA) in.a = id - reader.varint<Id>();
  if (flags & kHasB) in.b = id - reader.varint<Id>();
  if (flags & kHasC) in.c = id - reader.varint<Id>();
  if (flags & kHasSlot) in.slot = reader.varint<uint16_t>();
  if (flags & kHasImmediate) in.immediate = reader.varint();
  SINTER_CHECK(flags == flags_of(in), ValueError, "kernel program: %{} has the wrong flags", id);
  return in;
}

Operand read_operand(ByteReader& reader, size_t axis_count) {
  Operand operand{reader.fixed<Operand::Role>(), reader.fixed<Type>(), {}};
  const ByteSpan strides = reader.raw(axis_count);
  operand.strides.assign(strides.begin(), strides.end());
  return operand;
}

}  // namespace

std::vector<uint8_t> serialize(const Program& program) {
  ByteWriter out;
  out.bytes.reserve(16 + program.operands.size() * (2 + program.axis_count) +
                    program.code.size() * 8);
  out.fixed(kVersion);
  out.varint(program.axis_count);
  out.varint(program.scalar_count);
  out.varint(program.operands.size());
  for (const Operand& operand : program.operands) {
    out.fixed(operand.role);
    out.fixed(operand.type);
    for (const Stride stride : operand.strides) out.fixed(stride);
  }
  out.varint(program.code.size());
  Id id = 0;
  for (const Instruction& in : program.code) write_instruction(out, in, id++);
  return std::move(out.bytes);
}

Program deserialize(std::span<const uint8_t> bytes) {
  ByteReader reader(bytes, "kernel program");
  const auto version = reader.fixed<uint8_t>();
  SINTER_CHECK(version == kVersion, ValueError,
               "kernel program has format version {}, and this release reads only {}", version,
               kVersion);
  Program program;
  program.axis_count = reader.varint<uint16_t>();
  program.scalar_count = reader.varint<uint16_t>();
  program.operands.resize(reader.count(size_t{2} + program.axis_count));
  for (Operand& operand : program.operands) operand = read_operand(reader, program.axis_count);
  program.code.resize(reader.count(3));
  Id id = 0;
  for (Instruction& in : program.code) in = read_instruction(reader, id++);
  reader.expect_end();
  verify(program);
  return program;
}

}  // namespace sinter::kernel
