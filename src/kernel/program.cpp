#include "kernel/program.hpp"

#include <bit>
#include <limits>

#include "kernel/analysis/instructions.hpp"
#include "support/check.hpp"
#include "support/format.hpp"

namespace sinter::kernel {
namespace {

constexpr const char* kFunctionNames[] = {
#define SINTER_FUNCTION(name, ...) #name,
#include "kernel/functions.def"
};

constexpr int kFunctionCosts[] = {
#define SINTER_FUNCTION(name, arity, types, cost) cost,
#include "kernel/functions.def"
};

uint64_t float_bits(double x, Type type) {
  if (type == Type::F64) return std::bit_cast<uint64_t>(x);
  return std::bit_cast<uint32_t>(static_cast<float>(x));
}

std::string constant_text(const Instruction& in) {
  if (in.type == Type::F64) return sinter::to_text(std::bit_cast<double>(in.immediate));
  if (in.type == Type::F32)
    return sinter::to_text(std::bit_cast<float>(static_cast<uint32_t>(in.immediate)));
  return sinter::to_text(in.immediate);
}

// What an instruction says besides its operands.
std::string detail_text(const Instruction& in) {
  switch (in.prim) {
    case Prim::Constant: return format(" {}", constant_text(in));
    case Prim::Scalar:
    case Prim::Fault: return format(" #{}", in.immediate);
    case Prim::Extent:
    case Prim::Loop:
    case Prim::VectorLoop:
      if (in.immediate) return format(" axis{} few{}", in.slot, in.immediate);
      return in.slot == kNoAxis ? "" : format(" axis{}", in.slot);
    case Prim::Load:
    case Prim::Store:
    case Prim::Position:
      return in.immediate ? format(" @{}+{}", in.slot, in.immediate) : format(" @{}", in.slot);
    case Prim::Accumulate: return format(" {}", name_of(combine_of(in)));
    case Prim::Scatter: return format(" {} @{}", name_of(combine_of(in)), in.slot);
    case Prim::Call: return format(" {}", name_of(static_cast<Function>(in.immediate)));
    default: return "";
  }
}

std::string operand_text(const Operand& operand) {
  static constexpr const char* kRoles[] = {"input", "output", "scratch", "position"};
  std::string text =
      format("{} {}, strides", kRoles[static_cast<int>(operand.role)], name_of(operand.type));
  for (const Stride stride : operand.strides)
    text += stride == kAnyStride ? " any" : format(" {}", stride);
  return text;
}

}  // namespace

const char* name_of(Type type) {
  static constexpr const char* kNames[] = {"bool", "i8",  "i16", "i32", "i64", "u8",
                                           "u16",  "u32", "u64", "f32", "f64"};
  return kNames[static_cast<int>(type)];
}

const char* name_of(Prim prim) {
  static constexpr const char* kNames[] = {
      "constant",      "scalar",    "extent",     "loop",       "vector_loop", "end",
      "load",          "store",     "position",   "fault",      "accumulate",  "total",
      "add",           "sub",       "mul",        "div",        "neg",         "abs",
      "min",           "max",       "fma",        "sqrt",       "floor",       "ceil",
      "trunc",         "round",     "and",        "or",         "xor",         "shl",
      "shr",           "eq",        "ne",         "lt",         "le",          "select",
      "convert",       "bitcast",   "from_half",  "to_half",    "call",        "unpack_bfloat16",
      "pack_bfloat16", "floor_div", "min_or_nan", "max_or_nan", "variable",    "read",
      "assign",        "scatter"};
  static_assert(std::size(kNames) == static_cast<size_t>(kLastPrim) + 1);
  return kNames[static_cast<int>(prim)];
}

const char* name_of(Function function) { return kFunctionNames[static_cast<int>(function)]; }

const char* name_of(Combine combine) {
  static constexpr const char* kNames[] = {"sum", "product", "min", "max", "replace"};
  return kNames[static_cast<int>(combine)];
}

int cost_of(const Instruction& instruction) {
  switch (instruction.prim) {
    case Prim::Constant:
    case Prim::Scalar:
    case Prim::Extent:
    case Prim::End:
    case Prim::Variable:
    case Prim::Read:
    case Prim::Assign:
    case Prim::Bitcast: return 0;
    case Prim::Scatter: return 3;
    case Prim::Call: return kFunctionCosts[instruction.immediate];
    case Prim::Div: return is_float(instruction.type) ? 10 : 30;
    case Prim::FloorDiv: return 34;
    case Prim::Sqrt: return 12;
    case Prim::MinOrNan:
    case Prim::MaxOrNan: return 2;
    default: return 1;
  }
}

uint64_t identity_of(Combine combine, Type type) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const uint64_t ones = type == Type::Bool ? 1 : ~uint64_t{0} >> (64 - 8 * size_of(type));
  const uint64_t largest = is_signed(type) ? ones >> 1 : ones;
  switch (combine) {
    case Combine::Sum: return 0;
    case Combine::Product: return is_float(type) ? float_bits(1, type) : 1;
    case Combine::Min: return is_float(type) ? float_bits(kInfinity, type) : largest;
    case Combine::Max: break;
    case Combine::Replace: fail<InternalError>("identity_of: replace has no identity");
  }
  return is_float(type) ? float_bits(-kInfinity, type) : ones - largest;
}

std::string to_text(const Program& program) {
  std::string text;
  for (size_t i = 0; i < program.operands.size(); ++i)
    text += format("@{} = {}\n", i, operand_text(program.operands[i]));
  size_t depth = 0;
  for (size_t i = 0; i < program.code.size(); ++i) {
    const Instruction& in = program.code[i];
    if (in.prim == Prim::End) {
      text.append(2 * --depth, ' ').append("end\n");
      continue;
    }
    text.append(2 * depth, ' ');
    if (!is_statement(in))
      text += format("%{}: {}{} = ", i, name_of(in.type), in.varying ? "[]" : "");
    text += name_of(in.prim) + detail_text(in);
    for (const Id operand : {in.a, in.b, in.c})
      if (operand != kNone) text += format(" %{}", operand);
    text += '\n';
    depth += is_loop(in);
  }
  return text;
}

}  // namespace sinter::kernel
