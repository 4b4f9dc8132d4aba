#include "support/reference.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "math/functions.hpp"
#include "support/check.hpp"
#include "support/one_lane.hpp"

namespace sinter::test {
namespace {

using namespace kernel;

// A value is the low bits of a word, and the others are zero.
template <class T>
T as(uint64_t word) {
  T value;
  std::memcpy(&value, &word, sizeof value);
  return value;
}

template <class T>
uint64_t word_of(T value) {
  uint64_t word = 0;
  std::memcpy(&word, &value, sizeof value);
  return word;
}

uint64_t truncated(uint64_t word, Type type) {
  return type == Type::Bool ? word & 1 : word & ~uint64_t{0} >> (64 - 8 * size_of(type));
}

template <class Visit>
uint64_t with_type(Type type, Visit visit) {
  switch (type) {
    case Type::I8: return visit(int8_t{});
    case Type::I16: return visit(int16_t{});
    case Type::I32: return visit(int32_t{});
    case Type::I64: return visit(int64_t{});
    case Type::Bool:
    case Type::U8: return visit(uint8_t{});
    case Type::U16: return visit(uint16_t{});
    case Type::U32: return visit(uint32_t{});
    case Type::U64: return visit(uint64_t{});
    case Type::F32: return visit(float{});
    case Type::F64: break;
  }
  return visit(double{});
}

template <class T>
OneLane<T> float_arithmetic(Prim prim, OneLane<T> a, OneLane<T> b, OneLane<T> c) {
  switch (prim) {
    case Prim::Div: return a / b;
    case Prim::MinOrNan: return std::isnan(a.value) ? a : min(a, b);
    case Prim::MaxOrNan: return std::isnan(a.value) ? a : max(a, b);
    case Prim::Fma: return fma(a, b, c);
    case Prim::Sqrt: return sqrt(a);
    case Prim::Floor: return floor(a);
    case Prim::Ceil: return ceil(a);
    case Prim::Trunc: return trunc(a);
    default: SINTER_ASSERT(prim == Prim::Round); return round(a);
  }
}

template <class T>
T floored_quotient(T a, T b) {
  const __int128_t dividend = a, divisor = b == 0 ? 1 : b;
  const bool rounded_up = dividend % divisor != 0 && (dividend < 0) != (divisor < 0);
  return static_cast<T>(dividend / divisor - rounded_up);
}

template <class T>
OneLane<T> integer_arithmetic(Prim prim, OneLane<T> a, OneLane<T> b) {
  const auto count = static_cast<int>(b.wide() % (8 * sizeof(T)));
  switch (prim) {
    case Prim::Div:
      if (std::is_signed_v<T> && b.value == static_cast<T>(-1)) return -a;
      return b.value == 0 ? a.value : static_cast<T>(a.value / b.value);
    case Prim::FloorDiv: return floored_quotient(a.value, b.value);
    case Prim::And: return a & b;
    case Prim::Or: return a | b;
    case Prim::Xor: return a ^ b;
    case Prim::Shl: return a << count;
    default: SINTER_ASSERT(prim == Prim::Shr); return a >> count;
  }
}

template <class T>
uint64_t arithmetic(Prim prim, OneLane<T> a, OneLane<T> b, OneLane<T> c) {
  switch (prim) {
    case Prim::Add: return word_of(a + b);
    case Prim::Sub: return word_of(a - b);
    case Prim::Mul: return word_of(a * b);
    case Prim::Neg: return word_of(-a);
    case Prim::Abs: return word_of(std::is_unsigned_v<T> ? a : abs(a));
    case Prim::Min: return word_of(min(a, b));
    case Prim::Max: return word_of(max(a, b));
    case Prim::Eq: return a.value == b.value;
    case Prim::Ne: return a.value != b.value;
    case Prim::Lt: return a.value < b.value;
    case Prim::Le: return a.value <= b.value;
    default: break;
  }
  if constexpr (std::is_floating_point_v<T>)
    return word_of(float_arithmetic(prim, a, b, c));
  else
    return word_of(integer_arithmetic(prim, a, b));
}

uint64_t arithmetic(Prim prim, Type type, uint64_t a, uint64_t b, uint64_t c) {
  return with_type(type,
                   [&]<class T>(T) { return arithmetic<T>(prim, as<T>(a), as<T>(b), as<T>(c)); });
}

template <class To, class From>
To converted(From a) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(a)) return 0;
    if (a <= static_cast<From>(Limits::min())) return Limits::min();
    if (a >= static_cast<From>(Limits::max())) return Limits::max();
  }
  return static_cast<To>(a);
}

uint64_t convert(Type to, Type from, uint64_t a) {
  return with_type(from, [&]<class From>(From) -> uint64_t {
    if (to == Type::Bool) return as<From>(a) != 0;
    return with_type(to, [&]<class To>(To) { return word_of(converted<To>(as<From>(a))); });
  });
}

float from_half(uint64_t half) {
  const int exponent = static_cast<int>(half >> 10 & 31), fraction = static_cast<int>(half & 1023);
  double size = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? HUGE_VAL : NAN;
  return static_cast<float>(half & 0x8000 ? -size : size);
}

uint64_t to_half(float x) {
  const uint64_t sign = std::signbit(x) ? 0x8000 : 0;
  const double size = std::fabs(x);
  if (std::isnan(x)) return sign | 0x7e00;
  if (size >= 65520) return sign | 0x7c00;
  const int exponent = size < 0x1p-14 ? -14 : std::ilogb(size);
  // With the leading 1, which adds one to the stored exponent, as does a carry.
  const auto digits = static_cast<uint64_t>(std::nearbyint(std::ldexp(size, 10 - exponent)));
  return sign | ((static_cast<uint64_t>(exponent + 14) << 10) + digits);
}

template <Function kFunction, int kArity, class T>
uint64_t call_on(uint64_t a, uint64_t b) {
  const OneLane<T> x = as<T>(a), y = as<T>(b);
  if constexpr (kArity == 1)
    return word_of(math::apply<kFunction>(x));
  else
    return word_of(math::apply<kFunction>(x, y));
}

uint64_t call(Function function, Type type, uint64_t a, uint64_t b) {
#define SINTER_Floats(...) \
  (type == Type::F32 ? call_on<__VA_ARGS__, float> : call_on<__VA_ARGS__, double>)
#define SINTER_F32(...) call_on<__VA_ARGS__, float>
#define SINTER_I64(...) call_on<__VA_ARGS__, int64_t>
#define SINTER_U64(...) call_on<__VA_ARGS__, uint64_t>
  switch (function) {
#define SINTER_FUNCTION(name, arity, types, cost) \
  case Function::name: return SINTER_##types(Function::name, arity)(a, b);
#include "kernel/functions.def"
  }
  return 0;
}

uint64_t combine(const Instruction& in, uint64_t a, uint64_t b) {
  const auto how = static_cast<Combine>(in.immediate);
  const Type type = in.type;
  if (how == Combine::Replace) return b;
  if (how == Combine::Sum) return arithmetic(Prim::Add, type, a, b, 0);
  if (how == Combine::Product) return arithmetic(Prim::Mul, type, a, b, 0);
  if (arithmetic(Prim::Ne, type, a, a, 0)) return a;
  // Of equal values only the two zeros differ, and -0 has a bit more.
  if (arithmetic(Prim::Eq, type, a, b, 0)) return how == Combine::Min ? a | b : a & b;
  return arithmetic(how == Combine::Min ? Prim::Min : Prim::Max, type, a, b, 0);
}

class Evaluator {
 public:
  Evaluator(const Program& program, const Call& call, Witness* witness)
      : program_(program),
        call_(call),
        witness_(witness),
        values_(program.code.size()),
        indices_(program.axis_count) {}

  uint64_t run() {
    for (Id id = 0; id < std::ssize(program_.code); ++id) id = execute(id);
    return faults_;
  }

 private:
  struct Lanes {
    Id accumulate;
    uint64_t totals[kAccumulators];
  };

  const Instruction& at(Id id) const { return program_.code[id]; }
  uint64_t value(Id id) const { return id == kNone ? 0 : values_[id]; }
  static bool is_loop(Prim prim) { return prim == Prim::Loop || prim == Prim::VectorLoop; }

  // Returns the last instruction that it covered.
  Id execute(Id id) {
    if (is_loop(at(id).prim)) return run_loop(id);
    values_[id] = evaluate(id);
    return id;
  }

  std::vector<Lanes> accumulators_of(Id loop) const {
    std::vector<Lanes> found;
    for (Id id = loop + 1, depth = 0; depth >= 0; ++id) {
      const Instruction& in = at(id);
      depth += is_loop(in.prim) - (in.prim == Prim::End);
      if (in.prim != Prim::Accumulate || depth > 0) continue;
      std::ranges::fill(found.emplace_back(Lanes{id, {}}).totals,
                        identity_of(static_cast<Combine>(in.immediate), in.type));
    }
    return found;
  }

  Id run_loop(Id loop) {
    const Instruction& in = at(loop);
    const bool vector = in.prim == Prim::VectorLoop;
    const auto begin = as<int64_t>(value(in.a)), end = as<int64_t>(value(in.b));
    const int64_t increment = in.c == kNone ? 1 : as<int64_t>(value(in.c));
    SINTER_ASSERT(begin < end && increment > 0);
    std::vector<Lanes> accumulators = accumulators_of(loop);
    int64_t unused = 0;
    int64_t& index = in.slot == kNoAxis ? unused : indices_[in.slot];
    const int64_t outer_index = index;

    Id id = loop;
    for (int64_t counter = begin; counter < end; counter += increment) {
      values_[loop] = index = counter;
      const int64_t lane = vector ? (counter - begin) % kAccumulators : 0;
      for (const Lanes& lanes : accumulators) values_[lanes.accumulate] = lanes.totals[lane];
      for (id = loop + 1; at(id).prim != Prim::End; ++id) id = execute(id);
      for (Lanes& lanes : accumulators) lanes.totals[lane] = values_[lanes.accumulate];
    }
    index = outer_index;
    if (vector) fold(accumulators);
    return id;
  }

  void fold(std::vector<Lanes>& accumulators) {
    for (auto& [accumulate, totals] : accumulators) {
      for (int width = kAccumulators / 2; width > 0; width /= 2)
        for (int i = 0; i < width; ++i)
          totals[i] = combine(at(accumulate), totals[i], totals[i + width]);
      values_[accumulate] = totals[0];
    }
  }

  uint64_t position(int slot) const {
    uint64_t sum = 0;
    for (int axis = 0; axis < program_.axis_count; ++axis)
      sum +=
          static_cast<uint64_t>(call_.strides[slot * program_.axis_count + axis]) * indices_[axis];
    return sum;
  }

  void* address(const Instruction& in) const {
    const uint64_t channel = in.prim == Prim::Scatter ? 0 : in.immediate;
    const uint64_t element = position(in.slot) + channel + value(in.a);
    if (witness_) witness_->accessed(in.slot, as<int64_t>(element));
    return reinterpret_cast<void*>(call_.bases[in.slot] + element * size_of(in.type));
  }

  uint64_t load(const Instruction& in) const {
    const uint64_t word = with_type(
        in.type, [&]<class T>(T) { return word_of(*static_cast<const T*>(address(in))); });
    return in.type == Type::Bool ? word != 0 : word;
  }

  uint64_t store(const Instruction& in, uint64_t word) const {
    return with_type(in.type, [&]<class T>(T) {
      *static_cast<T*>(address(in)) = as<T>(word);
      return 0;
    });
  }

  uint64_t fault(const Instruction& in) {
    if (!value(in.a)) return 0;
    faults_ |= uint64_t{1} << in.immediate;
    call_.fault_values[in.immediate] = as<int64_t>(value(in.b));
    if (witness_) witness_->faulted(static_cast<int>(in.immediate), as<int64_t>(value(in.b)));
    return 0;
  }

  uint64_t evaluate(Id id) {
    const Instruction& in = at(id);
    const uint64_t a = value(in.a), b = value(in.b), c = value(in.c);
    switch (in.prim) {
      case Prim::Constant: return truncated(in.immediate, in.type);
      case Prim::Scalar: return truncated(call_.scalars[in.immediate], in.type);
      case Prim::Extent: return call_.extents[in.slot];
      case Prim::Load: return in.b == kNone || b ? load(in) : 0;
      case Prim::Store: return store(in, b);
      case Prim::Scatter: return store(in, combine(in, load(in), b));
      case Prim::Position: return call_.bases[in.slot] + position(in.slot);
      case Prim::Fault: return fault(in);
      case Prim::Accumulate: return combine(in, values_[id], a);
      case Prim::Assign: return values_[in.a] = b;
      case Prim::Variable:
      case Prim::Read:
      case Prim::Total:
      case Prim::Bitcast: return a;
      case Prim::Select: return a ? b : c;
      case Prim::Convert: return convert(in.type, at(in.a).type, a);
      case Prim::FromHalf: return word_of(from_half(a));
      case Prim::ToHalf: return to_half(as<float>(a));
      case Prim::UnpackBFloat16: return a << 16;
      case Prim::PackBFloat16: return a >> 16;
      case Prim::Call: return call(static_cast<Function>(in.immediate), in.type, a, b);
      default: return arithmetic(in.prim, at(in.a).type, a, b, c);
    }
  }

  const Program& program_;
  const Call& call_;
  Witness* witness_;
  std::vector<uint64_t> values_;
  std::vector<int64_t> indices_;
  uint64_t faults_ = 0;
};

}  // namespace

uint64_t run_reference(const Program& program, const Call& call, Witness* witness) {
  return Evaluator(program, call, witness).run();
}

}  // namespace sinter::test
