// A serialized problem is its version, its structure with its length, and then its measures.
//
// The structure is the number of input arguments, the nodes with their steps, and the reads. The
// measures are the sizes and strides of each node, and then those and the offset of each read.
#include "problem/serialize.hpp"

#include <algorithm>
#include <array>

#include "ops/rule.hpp"
#include "problem/verify.hpp"

namespace sinter::problem {
namespace {

using detail::Op;
using kernel::Combine;

constexpr uint8_t kVersion = 1;
constexpr const char* kSubject = "a problem";

// The names of an enum's values, in their order.
template <class Enum, size_t count>
struct Names {
  const char* what;
  std::array<const char*, count> names;

  void write(ByteWriter& out, Enum value) const {
    out.sized(as_bytes(names.at(static_cast<size_t>(value))));
  }

  Enum read(ByteReader& reader) const {
    const std::string_view name = as_text(reader.sized());
    const auto found = std::ranges::find(names, name);
    SINTER_CHECK(found != names.end(), ValueError,
                 "a problem has the {} '{}', which this release of sinter does not know; record "
                 "the program again",
                 what, printable(name));
    return static_cast<Enum>(found - names.begin());
  }

  static std::string printable(std::string_view name) {
    std::string text(name.substr(0, 40));
    std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~'; }, '?');
    return text;
  }
};

constexpr Names<Kind, 13> kKinds{
    "kind of node",
    {"map", "positions", "reduce", "concatenate", "lookup", "contract", "scatter", "procedure",
     "state", "item", "recurrence", "stacked", "last"}};
constexpr Names<ProductOrder, 2> kOrders{"order of terms", {"serial", "dealt"}};
constexpr Names<Role, 4> kRoles{"role", {"inner", "kept", "result", "destination"}};
constexpr Names<Combine, 5> kCombines{"reduction", {"sum", "product", "min", "max", "replace"}};
constexpr Names<DType, 15> kDTypes{
    "dtype",
    {"Bool", "UInt8", "Int8", "Int16", "Int32", "Int64", "Float16", "BFloat16", "Float32",
     "Float64", "Complex64", "Complex128", "UInt16", "UInt32", "UInt64"}};
constexpr auto kOps = [] {
  Names<Op, std::size(ops::kRows)> all{"op", {}};
  std::ranges::transform(ops::kRows, all.names.begin(), &ops::Row::name);
  return all;
}();
constexpr auto kProcedureNames = [] {
  Names<Procedure, kProcedures.size()> all{"procedure", {}};
  std::ranges::transform(kProcedures, all.names.begin(), &ProcedureRow::name);
  return all;
}();

// The sign goes in the lowest bit, so that a small negative number is short too.
void write_signed(ByteWriter& out, int64_t value) {
  out.varint(static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63));
}

int64_t read_signed(ByteReader& reader) {
  const uint64_t folded = reader.varint();
  return static_cast<int64_t>(folded >> 1) ^ -static_cast<int64_t>(folded & 1);
}

void write_step(ByteWriter& out, const BareStep& step) {
  kOps.write(out, step.code.op);
  kDTypes.write(out, step.code.dtype);
  if (step.code.arity == 0) return out.varint(step.source);
  out.varint(step.code.can_fault);
  for (int i = 0; i < step.code.arity; ++i) kDTypes.write(out, step.code.takes[i]);
}

BareStep read_step(ByteReader& reader) {
  BareStep step{};
  step.code.op = kOps.read(reader);
  step.code.dtype = kDTypes.read(reader);
  step.code.arity = ops::row_of(step.code.op).arity;
  if (step.code.arity == 0)
    step.source = reader.varint<int32_t>();
  else
    step.code.can_fault = reader.varint<bool>();
  for (int i = 0; i < step.code.arity; ++i) step.code.takes[i] = kDTypes.read(reader);
  return step;
}

// The fields of a Recipe that a kind of node has.
struct Fields {
  explicit Fields(Kind kind)
      : combine(kind == Kind::Reduce || kind == Kind::Scatter),
        dims(kind == Kind::Reduce || kind == Kind::Contract || kind == Kind::Procedure ||
             kind >= Kind::Recurrence),
        dim(kind == Kind::Concatenate || (kind >= Kind::State && kind != Kind::Last)),
        wraps(kind == Kind::Lookup || kind == Kind::Scatter),
        reverse(kind == Kind::Recurrence),
        procedure(kind == Kind::Procedure),
        order(kind == Kind::Contract) {}

  bool combine, dims, dim, wraps, reverse, procedure, order;
};

void write_recipe(ByteWriter& out, const Recipe& recipe) {
  const Fields has(recipe.kind);
  kKinds.write(out, recipe.kind);
  kDTypes.write(out, recipe.dtype);
  if (has.combine) kCombines.write(out, recipe.combine);
  if (has.dims) out.varint(recipe.dims);
  if (has.dim) out.varint(recipe.dim);
  if (has.wraps) out.varint(recipe.wraps);
  if (has.reverse) out.varint(recipe.reverse);
  if (has.procedure) kProcedureNames.write(out, recipe.procedure);
  if (has.procedure) out.varint(recipe.options);
  if (!has.order) return;
  kOrders.write(out, recipe.order);
  out.varint(recipe.is_free);
}

Recipe read_recipe(ByteReader& reader) {
  const Kind kind = kKinds.read(reader);
  const Fields has(kind);
  Recipe recipe{.kind = kind, .dtype = kDTypes.read(reader)};
  if (has.combine) recipe.combine = kCombines.read(reader);
  if (has.dims) recipe.dims = reader.varint();
  if (has.dim) recipe.dim = reader.varint<uint8_t>();
  if (has.wraps) recipe.wraps = reader.varint<bool>();
  if (has.reverse) recipe.reverse = reader.varint<bool>();
  if (has.procedure) recipe.procedure = kProcedureNames.read(reader);
  if (has.procedure) recipe.options = reader.varint<uint8_t>();
  if (!has.order) return recipe;
  recipe.order = kOrders.read(reader);
  recipe.is_free = reader.varint<bool>();
  return recipe;
}

void write_layout(ByteWriter& structure, ByteWriter& measures, const Layout& layout) {
  structure.varint(layout.rank());
  for (size_t dim = 0; dim < layout.rank(); ++dim) {
    measures.varint(layout.sizes[dim]);
    write_signed(measures, layout.strides[dim]);
  }
}

LayoutRef read_layout(ByteReader& structure, ByteReader& measures) {
  IntList sizes, strides;
  for (int left = structure.varint<uint8_t>(); left > 0; --left) {
    sizes.push_back(measures.varint<int64_t>());
    strides.push_back(read_signed(measures));
  }
  try {
    return make_layout(kSubject, sizes, strides);
  } catch (const Error& error) {
    throw ValueError(error.what());
  }
}

void write_node(ByteWriter& structure, ByteWriter& measures, const Problem& problem, int index) {
  const Node& node = problem.nodes[index];
  write_recipe(structure, node.recipe);
  kRoles.write(structure, node.role);
  write_layout(structure, measures, *node.layout);
  structure.varint(node.step_count);
  for (const BareStep& step : problem.steps_of(index)) write_step(structure, step);
}

void add_node(ByteReader& structure, ByteReader& measures, Owned& owned) {
  Node& node = owned.problem.nodes.emplace_back();
  node.recipe = read_recipe(structure);
  node.role = kRoles.read(structure);
  node.layout = owned.hold(read_layout(structure, measures));
  node.first_step = static_cast<int32_t>(owned.problem.steps.size());
  node.step_count = structure.varint<int16_t>();
  for (int i = 0; i < node.step_count; ++i) owned.problem.steps.push_back(read_step(structure));
}

void write_read(ByteWriter& structure, ByteWriter& measures, const Read& read) {
  kDTypes.write(structure, read.dtype);
  structure.varint(read.node + 1);
  structure.varint(read.argument);
  structure.varint(read.destination + 1);
  write_layout(structure, measures, *read.layout);
  measures.varint(read.offset);
}

void add_read(ByteReader& structure, ByteReader& measures, Owned& owned) {
  Read& read = owned.problem.reads.emplace_back();
  read.dtype = kDTypes.read(structure);
  read.node = structure.varint<int32_t>() - 1;
  read.argument = structure.varint<int16_t>();
  read.destination = static_cast<int8_t>(structure.varint<int8_t>() - 1);
  read.layout = owned.hold(read_layout(structure, measures));
  read.offset = measures.varint<int64_t>();
}

ByteSpan read_structure(ByteReader& reader) {
  const auto version = reader.fixed<uint8_t>();
  SINTER_CHECK(version == kVersion, ValueError,
               "a problem has format {}, and the latest that this release of sinter reads is {}",
               version, kVersion);
  return reader.sized();
}

}  // namespace

Bytes serialize(const Problem& problem) {
  ByteWriter structure, measures, out;
  structure.varint(problem.input_arguments);
  structure.varint(problem.nodes.size());
  for (int node = 0; node < problem.size(); ++node) write_node(structure, measures, problem, node);
  structure.varint(problem.reads.size());
  for (const Read& read : problem.reads) write_read(structure, measures, read);
  out.fixed(kVersion);
  out.sized(structure.bytes);
  out.raw(measures.bytes);
  return std::move(out.bytes);
}

Owned deserialize(ByteSpan bytes) {
  ByteReader measures(bytes, kSubject);
  ByteReader structure(read_structure(measures), kSubject);
  Owned owned;
  owned.problem.input_arguments = structure.varint<int16_t>();
  for (int left = structure.varint<int16_t>(); left > 0; --left)
    add_node(structure, measures, owned);
  for (int left = structure.varint<int16_t>(); left > 0; --left)
    add_read(structure, measures, owned);
  structure.expect_end();
  measures.expect_end();
  verify(owned.problem);
  return owned;
}

ByteSpan structure_of(ByteSpan bytes) {
  ByteReader reader(bytes, kSubject);
  return read_structure(reader);
}

}  // namespace sinter::problem
