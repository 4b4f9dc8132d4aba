#include "loops/term_writer.hpp"

#include "kernel/arithmetic.hpp"
#include "support/check.hpp"

namespace sinter::loops {
namespace {

using kernel::Combine;
using kernel::Type;
using kernel::Value;
using ops::Element;
using Is = Term::Is;

// As Prim::Accumulate does it. Taking the minimum both ways round and merging the bits sweeps a NaN
// on and prefers -0.
Value combined(Combine combine, Value a, Value b) {
  if (combine == Combine::Sum) return a + b;
  if (combine == Combine::Product) return a * b;
  const bool least = combine == Combine::Min;
  if (a.type() == Type::Bool) return least ? a & b : a | b;
  if (!kernel::is_float(a.type())) return least ? min(a, b) : max(a, b);
  if (!least) return -combined(Combine::Min, -a, -b);
  const Type bits = a.type() == Type::F32 ? Type::U32 : Type::U64;
  return bitcast(bitcast(min(a, b), bits) | bitcast(min(b, a), bits), a.type());
}

// Either may be missing.
Value plus(Value a, Value b) { return a && b ? a + b : a ? a : b; }

Value is_below(Value index, Value bound) {
  const Value unsigned_index = bitcast(index, Type::U64);
  return unsigned_index < bitcast(bound, Type::U64);
}

class TermWriter {
 public:
  TermWriter(SweepWriter& writer, const Dataflow& flow, int id, std::span<const Element> values)
      : writer_(writer),
        builder_(writer.builder()),
        flow_(flow),
        id_(id),
        term_(flow[id]),
        values_(values) {}

  Element write() {
    switch (term_.is) {
      case Is::Load: return load();
      case Is::Number:
        return each_part([&](int part) {
          return writer_.number(ops::computed_type(term_.dtype), term_.argument + part);
        });
      case Is::Position: return {position(), {}};
      case Is::Convert: return convert();
      case Is::Apply: return apply();
      case Is::Part: return {part_of(operand(0), static_cast<int>(term_.bound.exactly())), {}};
      case Is::Pair: return pair();
      case Is::Fma: return {multiply_add(), {}};
      case Is::Within: return {guarded(within(), 0), {}};
      case Is::Select: return select();
      case Is::Checked: return {checked(), {}};
      case Is::Anchor: return operand(0);
      case Is::Reduce:
      case Is::Carry:
      case Is::Last: break;
    }
    fail<InternalError>("a bug in sinter: term {} cannot be written by itself", id_);
  }

 private:
  static Value part_of(Element x, int part) { return part ? x.im : x.re; }

  template <class Make>
  Element each_part(Make make) const {
    return {make(0), is_complex(term_.dtype) ? make(1) : Value{}};
  }

  Element operand(int i) const {
    return term_.operands[i] < 0 ? Element{} : values_[term_.operands[i]];
  }

  Value guarded(Value condition, int guard) const {
    const Value wanted = operand(guard).re;
    return wanted ? condition & wanted : condition;
  }

  Value computed_offset(int64_t scale) {
    return loops::computed_offset(writer_, term_.index, scale, values_);
  }

  Value position() {
    const Value linear = builder_.position(writer_.position(term_.index, term_.argument));
    return plus(linear, computed_offset(1));
  }

  Value within() {
    const auto [slot, bound] = writer_.test(term_);
    const Value linear = builder_.position(slot);
    return is_below(plus(linear, computed_offset(1)), bound);
  }

  Element load() {
    const Value guard = operand(0).re, offset = computed_offset(is_complex(term_.dtype) ? 2 : 1);
    return each_part([&](int part) {
      const auto [slot, channel, fixed] = writer_.input(id_, part);
      return ops::decode(builder_.load(slot, channel, plus(fixed, offset), guard), term_.dtype);
    });
  }

  Element convert() {
    const DType from = flow_[term_.operands[0]].dtype;
    return from == term_.dtype ? operand(0) : ops::convert(operand(0), from, term_.dtype);
  }

  Element apply() {
    const auto code = std::bit_cast<detail::StepCode>(term_.code);
    Element operands[detail::kMaxArity];
    for (int i = 0; i < code.arity; ++i) operands[i] = operand(i);
    const auto [result, fault] = ops::expand(code, {operands, code.arity});
    if (code.can_fault) {
      const Value condition = guarded(fault, code.arity);
      builder_.fault(condition, builder_.bits(Type::I64, 0), term_.site);
    }
    return result;
  }

  Element pair() {
    const Element a = operand(0), b = operand(1);
    // Only a sum's identity changes anything: it makes +0 of -0.
    if (!a.re && term_.combine != Combine::Sum) return b;
    return each_part([&](int part) {
      return a.re ? combined(term_.combine, part_of(a, part), part_of(b, part))
                  : part_of(b, part) + 0.0;
    });
  }

  Value multiply_add() {
    const Value a = operand(1).re, b = operand(2).re;
    const Value sum = operand(0).re ? operand(0).re : builder_.constant(a.type(), 0);
    return kernel::is_float(a.type()) ? builder_.compute(kernel::Prim::Fma, a.type(), a, b, sum)
                                      : a * b + sum;
  }

  Element select() {
    const Element condition = operand(0), a = operand(1), b = operand(2);
    return each_part(
        [&](int part) { return kernel::select(condition.re, part_of(a, part), part_of(b, part)); });
  }

  Value checked() {
    const Value given = operand(0).re;
    Value index = given;
    if (term_.wraps) {
      const Value from_end = given + writer_.size(term_.bound);
      index = kernel::select(given < 0.0, from_end, given);
    }
    const Value fits = is_below(index, writer_.size(term_.bound));
    builder_.fault(guarded(~fits, 1), given, term_.site);
    return kernel::select(fits, index, 0.0);
  }

  SweepWriter& writer_;
  kernel::Builder& builder_;
  const Dataflow& flow_;
  int id_;
  const Term& term_;
  std::span<const Element> values_;
};

}  // namespace

Element write_term(SweepWriter& writer, const Dataflow& flow, int term,
                   std::span<const Element> values) {
  return TermWriter(writer, flow, term, values).write();
}

Value computed_offset(SweepWriter& writer, const Linear& index, int64_t scale,
                      std::span<const Element> values) {
  Value sum;
  for (const auto [variable, factor] : index.parts) {
    if (variable < kMaxAxes) continue;
    Value share = values[Dataflow::term_of(variable)].re;
    if (factor * scale != 1) share = share * writer.factor({variable, factor * scale});
    sum = plus(sum, share);
  }
  return sum;
}

Element accumulate(kernel::Builder& builder, Combine combine, Element x) {
  return {builder.accumulate(combine, x.re), x.im ? builder.accumulate(combine, x.im) : Value{}};
}

}  // namespace sinter::loops
