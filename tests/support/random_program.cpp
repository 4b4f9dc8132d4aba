#include "support/random_program.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernel/arithmetic.hpp"
#include "kernel/builder.hpp"

namespace sinter::test {
namespace {

using namespace kernel;
using Role = Operand::Role;
using Strides = std::vector<int64_t>;

constexpr int kAxes = 4, kLongAxis = 1, kTypeCount = static_cast<int>(Type::F64) + 1;

constexpr Prim kLastArithmetic = Prim::MaxOrNan;

struct Signature {
  Function function;
  int arity;
  Type type;  // kFloats for either
};
constexpr Type kFloats = Type::F64, kF32 = Type::F32, kI64 = Type::I64, kU64 = Type::U64;
constexpr Signature kSignatures[] = {
#define SINTER_FUNCTION(name, arity, types, cost) {Function::name, arity, k##types},
#include "kernel/functions.def"
};

// Each random choice is a statement of its own, since arguments are evaluated in no fixed order.
class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed), builder_(kAxes) { launch_.seed = seed; }

  Launch run() && {
    launch_.tame = random_.percent(50);
    launch_.extents = {random_.between(1, 3), long_extent(), random_.between(1, 4),
                       random_.between(1, 3)};
    for (Type& type : favourites_) type = static_cast<Type>(random_.below(kTypeCount));
    favourites_[0] = favourites_[1] = random_.one_of({Type::F32, Type::F64, favourites_[2]});
    fill_loop(builder_.begin_loop(0, index(0), builder_.extent(0)), 0);
    launch_.program = builder_.finish();
    launch_.hints = (random_.below(32) & ~kInPlace) | (launch_.aliases.empty() ? 0 : kInPlace);
    return std::move(launch_);
  }

 private:
  // Memory that one loop's iterations use apart from each other.
  struct Shareable {
    int slot;
    Type type;
    Strides strides;
    bool written;
  };
  struct Scope {
    int axis;
    std::vector<Value> accumulators{};
    std::vector<Shareable> shareable{};
    std::vector<int> scratch{};
  };

  int long_extent() {
    const int kind = random_.below(10);
    if (kind < 1) return random_.between(1, 16);
    if (kind < 4) return random_.between(1, 70);
    if (kind < 8) return 16 * random_.between(1, 17) + random_.one_of({-1, 0, 0, 1});
    return (512 << random_.below(3)) + random_.one_of({-64, -1, 0, 1, 35, 200});
  }

  Value index(int64_t number) { return builder_.bits(Type::I64, number); }
  Type any_type() { return random_.one_of(favourites_); }

  // Loops.

  void fill_loop(Value counter, int axis) {
    const size_t outer_values = values_.size(), outer_variables = variables_.size();
    scopes_.push_back({axis});
    values_.push_back(counter);
    for (const Value variable : variables_)
      if (random_.percent(70)) read(variable);
    if (scopes_.size() == 1 && random_.percent(70)) inner_loop();
    for (int left = random_.between(1, vector_axis_ == axis ? 14 : 6); left > 0; --left)
      statement();
    for (int left = random_.between(axis == 0, 2); left > 0; --left) store(recent());
    if (axis != 0 && random_.percent(40)) accumulate();
    assign_most();
    builder_.end_loop();

    const Scope ended = std::move(scopes_.back());
    scopes_.pop_back();
    values_.resize(outer_values);
    variables_.resize(outer_variables);
    scratch_.insert(scratch_.end(), ended.scratch.begin(), ended.scratch.end());
    for (const Value accumulator : ended.accumulators)
      values_.push_back(builder_.total(accumulator));
  }

  bool is_open(int axis) const {
    return std::ranges::any_of(scopes_, [&](const Scope& scope) { return scope.axis == axis; });
  }

  void inner_loop() {
    if (scopes_.size() > 3 || ++loops_ > 6) return;
    const int axis = !is_open(kLongAxis) && random_.percent(70) ? kLongAxis : random_.between(2, 3);
    const size_t outer_variables = variables_.size();
    if (random_.percent(vector_axis_ < 0 && axis == kLongAxis ? 15 : 50))
      for (int left = random_.between(1, 3); left > 0; --left) declare();
    const size_t outer_values = values_.size();
    if (is_open(axis))
      fill_loop(builder_.begin_loop(kNoAxis, index(-1), index(random_.between(0, 2))), kNoAxis);
    else if (random_.percent(15))
      loop_in_runs(axis);
    else
      loop_over(axis, min(index(random_.one_of({0, 0, 0, 1, 5})), builder_.extent(axis) - 1),
                builder_.extent(axis));
    for (size_t i = outer_variables; i < variables_.size(); ++i) read(variables_[i]);
    for (size_t result = outer_values; result < values_.size(); ++result)
      if (random_.percent(70)) store(values_[result]);
  }

  void loop_over(int axis, Value begin, Value end) {
    if (vector_axis_ < 0 && random_.percent(axis == kLongAxis ? 90 : 25)) {
      vector_axis_ = axis;
      const int few_lanes = random_.percent(25) ? random_.one_of({8, 16, 32}) : 0;
      fill_loop(builder_.begin_vector_loop(axis, begin, end, few_lanes), axis);
      vector_axis_ = -1;
    } else {
      fill_loop(builder_.begin_loop(axis, begin, end, random_.percent(20) ? index(2) : Value{}),
                axis);
    }
  }

  // As long reductions are: partial results of runs, combined by an outer loop.
  void loop_in_runs(int axis) {
    const Value extent = builder_.extent(axis), run = index(random_.one_of({2, 50, 64, 256}));
    const Value first = builder_.begin_loop(kNoAxis, index(0), extent, run);
    const size_t outer_values = values_.size();
    scopes_.push_back({kNoAxis});
    loop_over(axis, first, min(first + run, extent));
    scopes_.pop_back();
    for (size_t i = outer_values; i < values_.size(); ++i)
      values_[i] = builder_.accumulate(combine_for(values_[i]), values_[i]);
    builder_.end_loop();
    for (size_t i = outer_values; i < values_.size(); ++i) values_[i] = builder_.total(values_[i]);
  }

  void statement() {
    const int kind = random_.below(100);
    if (kind < 8) return inner_loop();
    if (kind < 14) return store(recent());
    if (kind < 18) return accumulate();
    if (kind < 20) return fault();
    if (kind < 24) return channels();
    if (kind < 27) return scatter();
    if (kind < 31) return use_variable();
    if (kind < 33) return float_recurrence();
    const Value made = kind < 43 ? leaf(any_type()) : kind < 62 ? chain() : compute();
    values_.push_back(made);
  }

  Combine combine_for(Value term) {
    if (term.type() == Type::Bool) return random_.one_of({Combine::Min, Combine::Max});
    return random_.one_of(
        {Combine::Sum, Combine::Sum, Combine::Product, Combine::Min, Combine::Max});
  }

  void accumulate() {
    const Value term = recent(), accumulator = builder_.accumulate(combine_for(term), term);
    scopes_.back().accumulators.push_back(accumulator);
    if (scopes_.back().axis != vector_axis_) values_.push_back(accumulator);
  }

  void fault() {
    const Value culprit = pick(Type::I64);
    const Value condition = random_.percent(50) ? pick(Type::Bool) : culprit == 7;
    const bool negated = random_.percent(30);
    builder_.fault(negated ? ~condition : condition, culprit, random_.one_of({0, 1, 31, 32, 63}));
    if (random_.percent(50)) values_.push_back(select(condition, culprit, 3));
  }

  // Variables.

  void declare() { variables_.push_back(builder_.variable(pick(any_type()))); }
  void read(Value variable) { values_.push_back(builder_.read(variable)); }

  bool can_assign(Value variable) const { return vector_axis_ < 0 || builder_[variable].varying; }

  void use_variable() {
    if (variables_.empty() || random_.percent(20)) return declare();
    const Value variable = random_.one_of(variables_);
    if (!can_assign(variable) || random_.percent(50)) return read(variable);
    builder_.assign(variable, pick(variable.type()));
  }

  // As at the end of a scan's step: all new values first, and then the assignments.
  void assign_most() {
    std::vector<std::pair<Value, Value>> next;
    for (const Value variable : variables_) {
      if (!can_assign(variable) || random_.percent(25)) continue;
      const Type type = variable.type();
      const bool computes = type != Type::Bool && random_.percent(60);
      next.emplace_back(variable, computes ? chain(type) : pick(type));
    }
    for (const auto& [variable, value] : next) builder_.assign(variable, value);
  }

  // A filter, whose steps do nothing but float arithmetic and plain accesses.
  void float_recurrence() {
    const int axis = random_.between(2, 3);
    if (is_open(axis)) return;
    const Type type = random_.one_of({Type::F32, Type::F64});
    std::vector<Value> state, known = {pick(type)};
    for (int left = random_.between(1, 3); left > 0; --left)
      state.push_back(builder_.variable(pick(type)));
    builder_.begin_loop(axis, index(0), builder_.extent(axis),
                        random_.percent(10) ? index(2) : Value{});
    scopes_.push_back({axis});
    for (const Value variable : state) known.push_back(builder_.read(variable));
    for (int left = random_.between(3, 12); left > 0; --left) filter_statement(known, state);
    for (const Value variable : state) builder_.assign(variable, random_.one_of(known));
    const Value term = random_.one_of(known),
                accumulator = builder_.accumulate(combine_for(term), term);
    scopes_.pop_back();
    builder_.end_loop();
    if (random_.percent(30)) store(builder_.total(accumulator));
    for (const Value variable : state) store(builder_.read(variable));
  }

  void filter_statement(std::vector<Value>& known, const std::vector<Value>& state) {
    const Value a = random_.one_of(known), b = random_.one_of(known), c = random_.one_of(known);
    const Type type = a.type(), stored = random_.one_of({type, Type::F32});
    switch (random_.below(10)) {
      case 0: return known.push_back(convert(load_shareable(stored), type));
      case 1: return store(convert(known.back(), stored));
      case 2: return builder_.assign(random_.one_of(state), a);
      case 3: return known.push_back(builder_.read(random_.one_of(state)));
      case 4: return known.push_back(a * b - c);
      case 5: return known.push_back(a - b * c);
      case 6: return known.push_back(random_.percent(50) ? a * b : known.back() + c);
      case 7: return known.push_back(-a);
      default:
        const Prim prim =
            random_.one_of({Prim::Sub, Prim::Mul, Prim::Div, Prim::Min, Prim::MaxOrNan});
        return known.push_back(builder_.compute(prim, type, a, b));
    }
  }

  // Values.

  Value recent() { return values_.rbegin()[random_.below(std::min<size_t>(values_.size(), 3))]; }

  Value pick(Type type) {
    const int kind = random_.below(10);
    if (kind < 7)
      for (size_t i = values_.size(); i-- > 0;)
        if (values_[i].type() == type && random_.percent(60)) return values_[i];
    return values_.emplace_back(kind == 7 ? convert(recent(), type) : leaf(type));
  }

  Value leaf(Type type) {
    const int kind = random_.below(10);
    if (kind == 0) return builder_.bits(type, random_number(random_, type, launch_.tame));
    if (kind <= 2) return scalar(type, random_number(random_, type, launch_.tame));
    if (kind == 3 && type == Type::I64)
      return builder_.position(add_operand(Role::Position, type, any_strides()));
    if (kind == 4 && !scratch_.empty())
      return convert(builder_.load(random_.one_of(scratch_)), type);
    return kind <= 7 ? load_shareable(type) : load_anyhow(type);
  }

  Value scalar(Type type, uint64_t bits) {
    launch_.scalars.push_back(type == Type::Bool ? bits & 1 : bits);
    return builder_.scalar(type, static_cast<int>(launch_.scalars.size()) - 1);
  }

  // Arithmetic whose intermediate values have no other use.
  Value chain() { return chain(favourites_[0] == Type::Bool ? Type::F32 : favourites_[0]); }

  Value chain(Type type) {
    Value value = pick(type);
    for (int left = random_.between(1, 6); left > 0; --left) {
      Value other = random_.percent(15) ? value : pick(type);
      if (random_.percent(50)) std::swap(value, other);
      const Prim prim = random_.percent(75) ? random_.one_of({Prim::Add, Prim::Sub, Prim::Mul})
                                            : random_.one_of({Prim::Div, Prim::Min, Prim::Max});
      value = builder_.compute(prim, type, value, other);
      if (is_float(type) && random_.percent(15))
        value = builder_.compute(random_.one_of({Prim::Neg, Prim::Abs, Prim::Sqrt}), type, value);
    }
    return value;
  }

  // A NaN's sign and payload are free, so they must not reach an integer.
  Value with_one_nan(Value value) {
    return is_float(value.type()) ? select(value == value, value, NAN) : value;
  }

  Value compute() {
    const auto prim = static_cast<Prim>(
        random_.between(static_cast<int>(Prim::Add), static_cast<int>(kLastArithmetic) + 4));
    const Type type = any_type();
    switch (prim) {
      case Prim::Select: return operate(prim, type, pick(Type::Bool), type, 3);
      case Prim::Convert: {
        const Value from = pick(type);
        return convert(from, static_cast<Type>(random_.below(kTypeCount)));
      }
      case Prim::Bitcast: return reinterpret(pick(type));
      case Prim::FromHalf:
      case Prim::UnpackBFloat16: return builder_.compute(prim, Type::F32, pick(Type::U16));
      case Prim::ToHalf:
      case Prim::PackBFloat16:
        return builder_.compute(prim, Type::U16, with_one_nan(pick(Type::F32)));
      default:
        return prim == Prim::Call || prim > kLastArithmetic ? call() : arithmetic(prim, type);
    }
  }

  Value operate(Prim prim, Type result, Value a, Type others, int arity) {
    const Value b = arity > 1 ? pick(others) : Value{}, c = arity > 2 ? pick(others) : Value{};
    return builder_.compute(prim, result, a, b, c);
  }

  static bool exists_for(Prim prim, Type type) {
    if (prim == Prim::FloorDiv) return is_signed(type);
    if (prim >= Prim::MinOrNan || (prim >= Prim::Fma && prim <= Prim::Round)) return is_float(type);
    if (prim >= Prim::And && prim <= Prim::Xor) return !is_float(type);
    if (prim == Prim::Shl || prim == Prim::Shr) return is_signed(type) || is_unsigned(type);
    return type != Type::Bool || prim == Prim::Eq || prim == Prim::Ne;
  }

  Value arithmetic(Prim prim, Type type) {
    while (!exists_for(prim, type)) type = static_cast<Type>(random_.below(kTypeCount));
    const bool unary =
        prim == Prim::Neg || prim == Prim::Abs || (prim >= Prim::Sqrt && prim <= Prim::Round);
    const bool compares = prim >= Prim::Eq && prim <= Prim::Le;
    const int arity = prim == Prim::Fma ? 3 : unary ? 1 : 2;
    return operate(prim, compares ? Type::Bool : type, pick(type), type, arity);
  }

  Value reinterpret(Value value) {
    if (value.type() == Type::Bool) return value;
    Type type = Type::Bool;
    while (type == Type::Bool || size_of(type) != size_of(value.type()))
      type = static_cast<Type>(random_.below(kTypeCount));
    return bitcast(with_one_nan(value), type);
  }

  Value call() {
    const auto [function, arity, allowed] = random_.one_of(kSignatures);
    const Type type = allowed == kFloats ? random_.one_of({Type::F32, Type::F64}) : allowed;
    const Value a = pick(type);
    return builder_.call(function, a, arity == 2 ? pick(type) : Value{});
  }

  // Memory.

  int add_operand(Role role, Type type, const Strides& strides) {
    Operand operand{role, type, {}};
    for (const int64_t stride : strides) {
      const bool fixed =
          std::abs(stride) <= kMaxFixedStride && (stride == 0 || random_.percent(85));
      operand.strides.push_back(fixed ? static_cast<Stride>(stride) : kAnyStride);
      launch_.strides.push_back(stride);
    }
    return builder_.add_operand(std::move(operand));
  }

  Strides any_strides() {
    Strides strides;
    for (int axis = 0; axis < kAxes; ++axis)
      strides.push_back(random_.one_of({0, 0, 1, 1, -1, 2, 3, -4, 8, 11}));
    return strides;
  }

  // Gives each iteration of the open loops `width` elements of its own.
  Strides distinct_strides(int width) {
    std::vector<int> axes = {0, 1, 2, 3};
    random_.shuffle(axes);
    if (vector_axis_ >= 0 && random_.percent(85))
      std::swap(axes[0], *std::ranges::find(axes, vector_axis_));
    Strides strides(kAxes);
    int64_t next = width * (random_.percent(10) ? random_.between(2, 3) : 1);
    for (const int axis : axes) {
      if (!is_open(axis)) continue;
      strides[axis] = random_.percent(8) ? -next : next;
      next = next * launch_.extents[axis] + random_.one_of({0, 0, 3});
    }
    return strides;
  }

  // Fresh memory, or that of an earlier operand of this loop. At most one output has each.
  int shareable_operand(Role role, Type type) {
    const bool writes = role == Role::Output;
    for (Shareable& memory : scopes_.back().shareable) {
      if (memory.type != type || (writes && memory.written) || random_.percent(writes ? 40 : 75))
        continue;
      memory.written |= writes;
      return launch_.aliases.emplace_back(add_operand(role, type, memory.strides), memory.slot)
          .first;
    }
    const Strides strides = distinct_strides(1);
    const int slot = add_operand(role, type, strides);
    scopes_.back().shareable.push_back({slot, type, strides, writes});
    return slot;
  }

  Value load_shareable(Type type) { return builder_.load(shareable_operand(Role::Input, type)); }

  // From a float or a byte, and then clamped, or wrapped and checked as the planner's indices are.
  Value computed_offset() {
    const Value size = scalar(Type::I64, random_.one_of({3, 5, 5, 7}));
    Value source = pick(random_.one_of({Type::F32, Type::F32, Type::F64, Type::I8}));
    if (random_.percent(70)) source = min(abs(source), 4);
    Value value = convert(source, Type::I64);
    if (random_.percent(30))
      value =
          value * scalar(Type::I64, random_.one_of({int64_t{-1}, int64_t{1}, int64_t{1} << 31})) +
          1;
    if (random_.percent(30)) return max(min(value, size), -size);
    const Value wrapped = select(value < 0, value + size, value);
    return select(bitcast(wrapped, Type::U64) < bitcast(size, Type::U64), wrapped, 0);
  }

  Value load_anyhow(Type type) {
    Value offset, predicate;
    if (random_.percent(40)) predicate = convert(recent(), Type::Bool);
    if (random_.percent(20))
      predicate = convert(random_.one_of(values_), Type::I64) < random_.below(40);
    if (random_.percent(40)) offset = (convert(recent(), Type::I64) & 31) - 8;
    if (!offset && random_.percent(25)) offset = computed_offset();
    if (offset && predicate) offset = select(predicate, offset, 0x1p40);
    const int channel = random_.one_of({0, 0, 1, 3});
    return builder_.load(add_operand(Role::Input, type, any_strides()), channel, offset, predicate);
  }

  Value fixed_offset() {
    return random_.percent(80) ? Value{} : scalar(Type::I64, random_.between(-9, 9));
  }

  void store(Value value) {
    const int kind = random_.below(10);
    if (kind < 2 && scopes_.back().axis == vector_axis_) {
      Strides strides(kAxes);
      strides[vector_axis_] = 1;
      builder_.store(
          scopes_.back().scratch.emplace_back(add_operand(Role::Scratch, value.type(), strides)),
          value);
    } else if (kind < 4) {
      const int slot = add_operand(Role::Output, value.type(), distinct_strides(1));
      builder_.store(slot, value, 0, fixed_offset());
    } else {
      builder_.store(shareable_operand(Role::Output, value.type()), value);
    }
  }

  void scatter() {
    const Value value = random_.percent(80) ? recent() : leaf(any_type());
    const Combine how = random_.percent(25) ? Combine::Replace : combine_for(value);
    const bool order_matters =
        how == Combine::Replace || (is_float(value.type()) && how < Combine::Min);
    Strides strides = any_strides();
    Value offset = random_.percent(60) ? convert(pick(Type::U8), Type::I64) & 7 : fixed_offset();
    if (random_.percent(20)) offset = computed_offset();
    if (order_matters && vector_axis_ >= 0 && scopes_.back().axis != vector_axis_) {
      // Lanes must not meet.
      strides = Strides(kAxes);
      strides[vector_axis_] = offset ? 16 : 1;
    }
    builder_.scatter(add_operand(Role::Output, value.type(), strides), how, value, offset);
  }

  // Loads and stores most channels of interleaved memory, in any order and perhaps in place.
  void channels() {
    const Type type = any_type();
    const int count = random_.one_of({2, 2, 3, 3, 4, 5});
    const Strides strides = distinct_strides(count);
    const int input = add_operand(Role::Input, type, strides);
    const int output = add_operand(Role::Output, type, strides);
    if (random_.percent(40)) launch_.aliases.emplace_back(output, input);
    std::vector<int> accesses(2 * count);
    for (int i = 0; i < 2 * count; ++i) accesses[i] = i;
    random_.shuffle(accesses);
    if (random_.percent(75)) std::ranges::partition(accesses, [&](int i) { return i < count; });
    const Value offset = fixed_offset();
    for (const int access : accesses) {
      if (random_.percent(4)) continue;
      if (access < count)
        values_.push_back(builder_.load(input, access, offset));
      else
        builder_.store(output, pick(type), access - count, offset);
    }
  }

  Random random_;
  Builder builder_;
  Launch launch_;
  Type favourites_[5] = {};
  std::vector<Scope> scopes_;
  std::vector<Value> values_;
  std::vector<Value> variables_;
  std::vector<int> scratch_;  // that a finished loop has written
  int vector_axis_ = -1;
  int loops_ = 0;
};

}  // namespace

Launch random_program(uint64_t seed) { return Generator(seed).run(); }

}  // namespace sinter::test
