// The dtype rules of the op table.
#include <algorithm>
#include <optional>

#include "ops/ops.hpp"
#include "ops/rule.hpp"
#include "support/check.hpp"

namespace sinter::ops {
namespace {

using rules::Category;
using rules::category_of;

bool is_real_number(const Argument& x, double value) {
  return x.number && x.number->real() == value && x.number->imag() == 0;
}

/// One call of an op, on its way to a step.
class Call {
 public:
  Call(Op op, std::span<const Argument> arguments) : op_(op), arguments_(arguments) {}

  StepCode resolve() const {
    switch (row_of(op_).rule) {
      case Rule::Common: return in(common());
      case Rule::ToFloat: return in(rules::floating_dtype(common()));
      case Rule::Test: return in(common(), DType::Bool);
      case Rule::Subtract: return in(without_bool(common()));
      case Rule::Multiply: return with_lone_factor(in(common()));
      case Rule::Divide: return with_lone_factor(in(rules::floating_dtype(common())));
      case Rule::Scale: return scaled();
      case Rule::Quotient: return unrounded(1, division());
      case Rule::Remainder: return division();
      case Rule::Power: return power();
      case Rule::Square: return in(common() == DType::Bool ? DType::Int64 : common());
      case Rule::Magnitude: return to_real(common());
      case Rule::Angle: return to_real(rules::floating_dtype(common()));
      case Rule::Blend: return blend();
      case Rule::Tuned: return tuned();
      case Rule::Select: return selection();
      case Rule::Bound: return in(holding_the_numbers(common()));
      case Rule::FromParts: return from_parts();
      case Rule::Draw32: return in(DType::UInt64, DType::Float32);
      case Rule::Draw64: return in(DType::UInt64, DType::Float64);
      case Rule::DrawInt: return in(DType::UInt64, DType::Int64);
    }
    __builtin_unreachable();
  }

 private:
  const char* name() const { return name_of(op_); }

  DType dtype_of(size_t i) const {
    return arguments_[i].number ? rules::default_dtype(*arguments_[i].number) : arguments_[i].dtype;
  }

  DType common(size_t first, size_t count) const {
    rules::Promotion promotion(name());
    for (const Argument& x : arguments_.subspan(first, count)) {
      if (x.number)
        promotion.add(*x.number);
      else
        promotion.add(x.dtype, x.layout->rank());
    }
    return promotion.result();
  }
  DType common() const { return common(0, arguments_.size()); }

  // The step of `op` that takes every operand as `dtype`.
  StepCode step(Op op, DType dtype, DType result) const {
    const Domain domain = row_of(op_).domain;
    SINTER_CHECK(holds(domain, category_of(dtype)), TypeError,
                 "{}: is not defined for {}, only for {}; convert the operand with to()", name(),
                 dtype, describe(domain));
    StepCode code{
        .op = op, .arity = row_of(op).arity, .can_fault = false, .dtype = result, .takes = {}};
    std::fill_n(code.takes, code.arity, dtype);
    return code;
  }
  StepCode in(DType dtype, DType result) const { return step(op_, dtype, result); }
  StepCode in(DType dtype) const { return in(dtype, dtype); }
  StepCode to_real(DType dtype) const { return in(dtype, rules::real_dtype(dtype)); }

  DType without_bool(DType dtype) const {
    SINTER_CHECK(dtype_of(0) != DType::Bool && dtype_of(1) != DType::Bool, TypeError,
                 "{}: cannot subtract with a Bool operand ({} - {}); use logical_xor() or "
                 "logical_not(), or convert it with to()",
                 name(), dtype_of(0), dtype_of(1));
    return dtype;
  }

  // A number that becomes an element as it is must not wrap on the way.
  DType holding_the_numbers(DType dtype) const {
    for (const Argument& x : arguments_)
      if (x.number && rules::is_integral(dtype)) rules::check_fits(name(), *x.number, dtype);
    return dtype;
  }

  // A lone factor, divisor or weight of a half-precision op is not first rounded to that precision.
  StepCode unrounded(size_t i, StepCode code) const {
    const Argument& x = arguments_[i];
    if (x.number || (x.layout->rank() == 0 && x.dtype != code.dtype))
      code.takes[i] = rules::widened_dtype(code.takes[i]);
    return code;
  }

  StepCode with_lone_factor(StepCode code) const {
    return unrounded(arguments_[0].number ? 0 : 1, code);
  }

  StepCode division() const {
    StepCode code = in(common());
    if (!rules::is_integral(code.dtype)) return code;
    uint64_t divisor[2] = {};
    if (arguments_[1].number) number_bits(*arguments_[1].number, code.dtype, divisor);
    code.can_fault = divisor[0] == 0;
    return code;
  }

  StepCode scaled() const {
    const bool subtracts = op_ == Op::sub_alpha;
    const DType dtype = subtracts ? without_bool(common(0, 2)) : common(0, 2);
    const Category has = category_of(dtype), alpha = category_of(dtype_of(2));
    SINTER_CHECK(alpha == Category::Bool ? has == alpha : alpha <= std::max(has, Category::Integer),
                 TypeError,
                 "{}: the alpha {} does not suit a result of {}; pass one of its category", name(),
                 *arguments_[2].number, dtype);
    if (has == Category::Integer || overflow_of(*arguments_[2].number, dtype) != Overflow::None)
      rules::check_magnitude(name(), *arguments_[2].number, dtype);
    if (is_real_number(arguments_[2], 1)) return step(subtracts ? Op::sub : Op::add, dtype, dtype);
    return in(dtype);
  }

  std::optional<Op> cheaper_power(DType dtype) const {
    const auto is = [&](double exponent) { return is_real_number(arguments_[1], exponent); };
    if (is(1)) return Op::convert;
    if (is(2)) return Op::square;
    if (is(3)) return Op::cube;
    if (is(-1)) return Op::reciprocal;
    if (is(-2)) return Op::inverse_square;
    // A root differs from the power at -0 and -inf, and for Float16 PyTorch takes the power.
    if (is(0.5) && dtype != DType::Float16) return Op::sqrt;
    if (is(-0.5) && dtype != DType::Float16) return Op::rsqrt;
    return std::nullopt;
  }

  StepCode power() const {
    const DType dtype = common();
    if (const Scalar* exponent = arguments_[1].number; exponent && rules::is_integral(dtype)) {
      SINTER_CHECK(exponent->real() >= 0, ValueError,
                   "pow: {} cannot be raised to the negative integer {}; use a floating exponent",
                   dtype, *exponent);
      rules::check_fits("pow", *exponent, dtype);
    }
    return step(cheaper_power(dtype).value_or(op_), dtype, dtype);
  }

  void check_one_dtype(size_t i, size_t k) const {
    if (arguments_[i].number || arguments_[k].number) return;
    SINTER_CHECK(dtype_of(i) == dtype_of(k), TypeError,
                 "{}: needs tensors of one dtype, not {} and {}; convert one with to()", name(),
                 dtype_of(i), dtype_of(k));
  }

  StepCode blend() const {
    check_one_dtype(0, 1);
    if (arguments_[2].layout && arguments_[2].layout->rank() > 0) check_one_dtype(0, 2);
    return unrounded(2, in(common()));
  }

  StepCode tuned() const {
    StepCode code = in(dtype_of(0));
    for (size_t i = 1; i < arguments_.size(); ++i) {
      SINTER_CHECK(arguments_[i].number && !is_complex(dtype_of(i)), TypeError,
                   "{}: argument {} must be a real number", name(), i + 1);
      code.takes[i] = rules::widened_dtype(rules::real_dtype(code.dtype));
    }
    return code;
  }

  StepCode selection() const {
    SINTER_CHECK(dtype_of(0) == DType::Bool || dtype_of(0) == DType::UInt8, TypeError,
                 "{}: the condition is {}, not Bool; compare it first, as in `condition != 0`",
                 name(), dtype_of(0));
    StepCode code = in(holding_the_numbers(common(1, 2)));
    code.takes[0] = DType::Bool;
    return code;
  }

  StepCode from_parts() const {
    check_one_dtype(0, 1);
    const DType part = dtype_of(arguments_[0].number ? 1 : 0);
    SINTER_CHECK((part == DType::Float32 || part == DType::Float64) && common() == part, TypeError,
                 "{}: the parts are {} and {}; convert them to Float32 or Float64 with to()",
                 name(), dtype_of(0), dtype_of(1));
    return in(part, rules::complex_dtype(part));
  }

  Op op_;
  std::span<const Argument> arguments_;
};

}  // namespace

const char* name_of(Op op) {
  switch (op) {
    case Op::convert: return "to";
    case Op::add_alpha: return "add";
    case Op::sub_alpha: return "sub";
    case Op::round_decimals: return "round";
    default: return row_of(op).name;
  }
}

const char* describe(Domain domain) {
  switch (domain) {
    case Domain::Integers: return "integer dtypes";
    case Domain::Bits: return "Bool and integer dtypes";
    case Domain::Floats: return "floating dtypes";
    case Domain::Ordered: return "integer and floating dtypes";
    case Domain::Real: return "Bool, integer and floating dtypes";
    case Domain::Inexact: return "floating and complex dtypes";
    case Domain::Numbers: return "integer, floating and complex dtypes";
    case Domain::Any: return "all dtypes";
  }
  __builtin_unreachable();
}

int cost_of(Op op) { return row_of(op).cost; }

StepCode resolve(Op op, std::span<const Argument> arguments) {
  SINTER_ASSERT(arguments.size() == row_of(op).arity);
  return Call(op, arguments).resolve();
}

}  // namespace sinter::ops
