// Building expressions: the hot path of every elementwise op.
#include <algorithm>
#include <bit>
#include <cmath>

#include "graph/access.hpp"
#include "ops/ops.hpp"
#include "support/per_thread.hpp"
#include "support/recent.hpp"

namespace sinter {
namespace {

using detail::Access;
using detail::kMaxArity;
using detail::Op;
using detail::Step;
using detail::StepCode;

// What all tensor operands have in common, if that settles the result without asking the rules.
const TensorLike* common_model(Op op, const TensorOrScalar* operands, int count, int room) {
  const TensorLike* model = nullptr;
  int steps = 1;
  for (const TensorOrScalar& operand : std::span(operands, count)) {
    if (operand.is_number()) {
      const Scalar::Kind kind = operand.number().kind();
      if (kind == Scalar::Kind::Bool || kind == Scalar::Kind::Complex ||
          std::isnan(operand.number().real()))
        return nullptr;
      ++steps;
      continue;
    }
    if (!model) model = &*operand;
    if (Access::layout(*operand) != Access::layout(*model) ||
        Access::dtype(*operand) != Access::dtype(*model))
      return nullptr;
    steps += Access::step_count(*operand);
  }
  if (!model || !model->defined() || !Access::layout(*model)->plain || steps > room) return nullptr;
  const DType dtype = Access::dtype(*model);
  return (dtype == DType::Float32 || dtype == DType::Float64) && ops::keeps_floats(op) ? model
                                                                                       : nullptr;
}

LayoutRef remembered_layout(Op op, std::span<const ops::Argument> arguments, const StepCode& code) {
  struct Key {
    uint64_t code, op_and_dtypes;
    const Layout* layouts[kMaxArity];
    bool operator==(const Key&) const = default;
  };
  struct Entry {
    Key key;
    LayoutRef result, operands[kMaxArity];
  };
  Key key{std::bit_cast<uint64_t>(code), static_cast<uint64_t>(op), {}};
  uint64_t hash = key.code;
  for (size_t i = 0; i < arguments.size(); ++i) {
    key.layouts[i] = arguments[i].layout;
    key.op_and_dtypes = key.op_and_dtypes << 8 | static_cast<uint64_t>(arguments[i].dtype);
    hash = mix(hash, reinterpret_cast<uintptr_t>(arguments[i].layout));
  }
  auto& recent = PerThread<Recent<Entry, 512>>::mine();
  if (const Entry* found = recent.find(hash, [&](const Entry& entry) { return entry.key == key; }))
    return found->result;
  auto entry = std::make_unique<Entry>(Entry{key, ops::result_layout(op, arguments, code), {}});
  for (size_t i = 0; i < arguments.size(); ++i) entry->operands[i] = LayoutRef(arguments[i].layout);
  return recent.insert(hash, std::move(entry)).result;
}

// As a node, the planner can store it before a broadcast repeats it.
bool is_costly_to_broadcast(const TensorLike& operand, const Layout& result) {
  if (!Access::is_expression(operand) || Access::layout(operand)->numel >= result.numel)
    return false;
  int cost = 0;
  for (const Step& step : Access::steps(operand))
    if (step.code.arity > 0) cost += ops::cost_of(step.code.op);
  return cost > plan::kCostOfStoring;
}

int steps_of(const TensorOrScalar& operand) {
  return operand.is_number() ? 1 : Access::step_count(*operand);
}

// A temporary that comes twice can be taken over only the second time.
bool can_take_over(const TensorOrScalar* operands, int index, int count) {
  for (int later = index + 1; later < count; ++later)
    if (operands[later].operator->() == operands[index].operator->()) return false;
  return Access::is_expiring(operands[index]);
}

[[gnu::noinline]] void build_by_the_rules(TensorLike& expression, int room, Op op,
                                          const TensorOrScalar* given, int count) {
  ops::Argument arguments[kMaxArity];
  for (int i = 0; i < count; ++i)
    arguments[i] = given[i].is_number()
                       ? ops::Argument{DType::Bool, nullptr, &given[i].number()}
                       : ops::Argument{Access::dtype(*given[i]),
                                       &graph::layout_of(ops::name_of(op), *given[i]), nullptr};
  const StepCode code = ops::resolve(op, {arguments, static_cast<size_t>(count)});
  LayoutRef layout = remembered_layout(op, {arguments, static_cast<size_t>(count)}, code);

  TensorOrScalar operands[kMaxArity] = {0, 0, 0, 0};
  Tensor nodes[kMaxArity];
  std::copy_n(given, code.arity, operands);
  const auto collapse = [&](int i) {
    const TensorLike* whole = &*operands[i];
    const bool shared =
        std::any_of(operands, operands + code.arity, [&](const TensorOrScalar& other) {
          return &other != &operands[i] && other.operator->() == whole;
        });
    nodes[i] = graph::pending_tensor(shared ? TensorArg(*whole) : TensorArg(operands[i]));
    operands[i] = std::move(nodes[i]);
  };
  int steps = 1;
  for (int i = 0; i < code.arity; ++i) {
    if (!operands[i].is_number() && is_costly_to_broadcast(*operands[i], *layout)) collapse(i);
    steps += steps_of(operands[i]);
  }
  while (steps > room) {
    const TensorOrScalar* longest =
        std::ranges::max_element(operands, operands + code.arity, {}, steps_of);
    steps -= steps_of(*longest) - 1;
    collapse(static_cast<int>(longest - operands));
  }
  Access::assemble(expression, code, operands, layout.leak(), true);
}

}  // namespace

Step graph::number_step(const Scalar& number, DType dtype) {
  [[gnu::tls_model("initial-exec")]] static thread_local uint64_t serial = 0;
  Step step{{.op = Op::number, .arity = 0, .dtype = dtype, .takes = {}, .can_fault = false}, {}};
  uint64_t bits[2];
  ops::number_bits(number, dtype, bits);
  step.bits[0] = bits[0];
  step.bits[1] = is_complex(dtype) ? bits[1] : ++serial;
  return step;
}

Step* Access::append(const TensorLike& value, bool expiring, Step* out) noexcept {
  auto& source = const_cast<TensorLike&>(value);  // changed only if it is an rvalue
  if (!is_expression(value)) {
    *out++ = graph::leaf_step(graph::take_token(*value.body_));
  } else {
    for (const Step& step : steps(value)) {
      *out++ = step;
      if (!expiring && step.code.op == Op::leaf) graph::retain(step.token);
    }
    if (expiring) source.step_count_ = 0;
  }
  if (expiring) release(source);
  return out;
}

void Access::assemble(TensorLike& expression, const StepCode& code, const TensorOrScalar* operands,
                      const Layout* layout, bool owned) noexcept {
  Step* out = expression.steps_;
  for (int i = 0; i < code.arity; ++i) {
    if (operands[i].is_number())
      *out++ = graph::number_step(operands[i].number(), code.takes[i]);
    else
      out = append(*operands[i], can_take_over(operands, i, code.arity), out);
  }
  out->code = code;
  expression.step_count_ = static_cast<uint8_t>(out + 1 - expression.steps_);
  expression.dtype_ = code.dtype;
  expression.layout_ = layout;
  expression.owns_layout_ = owned;
}

void Access::build(TensorLike& expression, int room, Op op, const TensorOrScalar* operands,
                   int count) {
  const TensorLike* model = common_model(op, operands, count, room);
  if (!model) return build_by_the_rules(expression, room, op, operands, count);
  // Put together in a register: bytes stored one by one would stall the load of the whole.
  const auto dtype = static_cast<uint64_t>(model->dtype_);
  static_assert(offsetof(StepCode, dtype) == 2 && std::endian::native == std::endian::little);
  const uint64_t dtypes = dtype * (0x0101010101 >> 8 * (kMaxArity - count));
  const auto code = std::bit_cast<StepCode>(static_cast<uint64_t>(op) |
                                            static_cast<uint64_t>(count) << 8 | dtypes << 16);
  if (model->owns_layout_) model->layout_->retain();
  assemble(expression, code, operands, model->layout_, model->owns_layout_);
}

void Access::convert(TensorLike& expression, int room, TensorArg source, DType dtype) {
  const Layout& layout = graph::layout_of("to", *source);
  LayoutRef result = dtype == source->dtype_ ? LayoutRef(&layout) : ops::preserved_layout(layout);
  Tensor node;
  if (step_count(*source) >= room) node = graph::pending_tensor(source);
  const TensorOrScalar operand =
      node.defined() ? TensorOrScalar(std::move(node)) : TensorOrScalar(source);
  assemble(expression, {Op::convert, 1, dtype, {dtype}, false}, &operand, result.leak(), true);
}

void Access::copy_expression(TensorLike& expression, TensorArg source) noexcept {
  if (!source->defined()) return;
  expression.layout_ = source->layout_;
  expression.dtype_ = source->dtype_;
  expression.step_count_ = source->step_count_;
  expression.owns_layout_ = source->owns_layout_;
  if (expression.owns_layout_) expression.layout_->retain();
  append(*source, is_expiring(source), expression.steps_);
}

void Access::release(TensorLike& value) noexcept {
  const Layout* layout = std::exchange(value.layout_, nullptr);
  if (std::exchange(value.owns_layout_, false)) LayoutRef::adopt(layout);
  for (const Step& step : steps(value))
    if (step.code.op == Op::leaf) graph::release(step.token);
  value.step_count_ = 0;
  if (value.body_) graph::drop_handle(*std::exchange(value.body_, nullptr));
}

namespace detail {

void build(TensorLike& expression, int room, Op op, const TensorOrScalar* operands, int count) {
  Access::build(expression, room, op, operands, count);
}
void build_conversion(TensorLike& expression, int room, TensorArg source, DType dtype) {
  Access::convert(expression, room, source, dtype);
}
void adopt(TensorLike& expression, TensorArg source) noexcept {
  Access::copy_expression(expression, source);
}
void release(TensorLike& expression) noexcept { Access::release(expression); }

}  // namespace detail
}  // namespace sinter
