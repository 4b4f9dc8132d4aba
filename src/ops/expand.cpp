#include "ops/expand.hpp"

#include <algorithm>
#include <bit>

#include "ops/complex.hpp"
#include "ops/random.hpp"
#include "ops/rule.hpp"
#include "ops/special.hpp"
#include "support/check.hpp"

namespace sinter::ops {
namespace {

using kernel::Prim;
using Operands = std::span<const Element>;

Value to_half(Value x) { return x.builder->compute(Prim::ToHalf, Type::U16, x); }

Value round_to(DType half, Value x) {
  return half == DType::BFloat16 ? round_to_bfloat16(x) : decode(to_half(x), half);
}

// Whether `x` only picks among the operands, or changes their signs or cuts off their fractions.
// Then it is a value of the step's half type already.
bool needs_no_rounding(Value x, const StepCode& code, Operands operands) {
  for (size_t i = 0; i < operands.size(); ++i)
    if (x.id == operands[i].re.id) return code.takes[i] == code.dtype;
  const kernel::Instruction in = (*x.builder)[x];
  const auto exact = [&](kernel::Id id) {
    return needs_no_rounding({x.builder, id}, code, operands);
  };
  switch (in.prim) {
    case Prim::Constant: {
      uint64_t rounded[2];
      number_bits(std::bit_cast<float>(static_cast<uint32_t>(in.immediate)), code.dtype, rounded);
      return rounded[0] == in.immediate;
    }
    case Prim::Neg:
    case Prim::Abs:
    case Prim::Floor:
    case Prim::Ceil:
    case Prim::Trunc:
    case Prim::Round: return exact(in.a);
    case Prim::Min:
    case Prim::Max:
    case Prim::MinOrNan:
    case Prim::MaxOrNan: return exact(in.a) && exact(in.b);
    case Prim::Select: return exact(in.b) && exact(in.c);
    default: return false;
  }
}

// The magnitudes of floats are in the order of their bits.
Value next_after(Value a, Value b, DType dtype) {
  const Type stored = stored_type(dtype);
  const Type bits = stored == Type::F32 ? Type::U32 : stored == Type::F64 ? Type::U64 : stored;
  const auto bits_of = [&](Value x) {
    return stored == bits ? encode(x, dtype) : bitcast(x, bits);
  };
  const Value sign = a.builder->bits(bits, uint64_t{1} << (8 * size_of(bits) - 1));
  const Value stepped = select((a < b) ^ (a > 0), bits_of(a) - 1, bits_of(a) + 1);
  const Value next = select(a == 0, (bits_of(b) & sign) | 1, stepped);
  const Value value = stored == bits ? decode(next, dtype) : bitcast(next, stored);
  return select(a == b, b, select(isnan(a) | isnan(b), a + b, value));
}

Element element_of(Value x) { return {x, {}}; }
Element element_of(Complex z) { return {z.re, z.im}; }

// A body is compiled for complex operands only if its row admits them.
template <Domain domain, class Body>
Element run(Operands operands, Body body) {
  Element x[detail::kMaxArity] = {};
  std::ranges::copy(operands, x);
  if constexpr (holds(domain, rules::Category::Complex)) {
    const auto z = [&](int i) { return Complex{x[i].re, x[i].im}; };
    if (x[0].im || x[1].im) return element_of(body(z(0), z(1), z(2), z(3)));
  }
  return element_of(body(x[0].re, x[1].re, x[2].re, x[3].re));
}

Element body_of(Op op, DType dtype, Operands operands) {
  switch (op) {
#define SINTER_OP(name, arity, rule, dtypes, cost, body)                                     \
  case Op::name:                                                                             \
    return run<Domain::dtypes>(operands,                                                     \
                               [&](auto a, [[maybe_unused]] auto b, [[maybe_unused]] auto c, \
                                   [[maybe_unused]] auto d) { return body; });
#include <sinter/ops.def>
    default: fail<InternalError>("a bug in sinter: a {} step has no body", name_of(op));
  }
}

}  // namespace

Type stored_type(DType dtype) { return rules::is_half(dtype) ? Type::U16 : computed_type(dtype); }

Type computed_type(DType dtype) {
  using enum Type;
  constexpr Type kByDType[] = {Bool, U8,  I8,  I16, I32, I64, F32, F32,
                               F32,  F64, F32, F64, U16, U32, U64};
  return kByDType[static_cast<int>(dtype)];
}

Value decode(Value stored, DType dtype) {
  if (dtype == DType::Float16) return stored.builder->compute(Prim::FromHalf, Type::F32, stored);
  if (dtype == DType::BFloat16) return unpack_bfloat16(stored);
  return stored;
}

Value encode(Value computed, DType dtype) {
  if (!rules::is_half(dtype)) return computed;
  const bool is_bfloat = dtype == DType::BFloat16;
  // What was only just decoded needs no work.
  const kernel::Instruction source = (*computed.builder)[computed];
  if (source.prim == (is_bfloat ? Prim::UnpackBFloat16 : Prim::FromHalf))
    return {computed.builder, source.a};
  return is_bfloat ? pack_bfloat16(computed) : to_half(computed);
}

// As in PyTorch, a wider value reaches a half type by way of Float32.
Element convert(Element x, DType from, DType to) {
  if (from == to) return x;
  if (to == DType::Bool) return {truth(Complex{x.re, x.im}), {}};
  const Value re = convert(x.re, computed_type(to));
  if (is_complex(to)) return {re, x.im ? convert(x.im, re.type()) : constant_like(re, 0)};
  return {rules::is_half(to) && element_size(from) > 1 ? round_to(to, re) : re, {}};
}

Expansion expand(const StepCode& code, Operands operands) {
  Expansion expansion = {body_of(code.op, code.dtype, operands), {}};
  Value& result = expansion.result.re;
  if (rules::is_half(code.dtype) && !needs_no_rounding(result, code, operands))
    result = round_to(code.dtype, result);
  if (code.can_fault) expansion.fault = operands[1].re == 0;
  return expansion;
}

}  // namespace sinter::ops
