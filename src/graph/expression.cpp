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
template <int count>
const TensorLike* common_model(Op op, const TensorOrScalar* operands, int room) {
  const TensorLike* model = nullptr;
  int steps = 1;
#pragma GCC unroll 4
  for (int i = 0; i < count; ++i) {
    if (operands[i].is_number()) {
      const Scalar& number = operands[i].number();
      if (number.kind() != Scalar::Kind::Integer &&
          (number.kind() != Scalar::Kind::Floating || std::isnan(number.real())))
        return nullptr;
      ++steps;
      continue;
    }
    const TensorLike& operand = *operands[i];
    if (!model) model = &operand;
    if (Access::layout(operand) != Access::layout(*model) ||
        Access::dtype(operand) != Access::dtype(*model))
      return nullptr;
    steps += Access::step_count(operand);
  }
  if (!model || !model->defined() || !Access::layout(*model)->plain || steps > room) return nullptr;
  const DType dtype = Access::dtype(*model);
  return (dtype == DType::Float32 || dtype == DType::Float64) && ops::keeps_floats(op) ? model
                                                                                       : nullptr;
}

// Put together in a register: bytes stored one by one would stall the load of the whole.
template <int count>
StepCode code_within(Op op, DType dtype) {
  static_assert(offsetof(StepCode, dtype) == 2 && std::endian::native == std::endian::little);
  const uint64_t dtypes = static_cast<uint64_t>(dtype) * (0x0101010101 >> 8 * (kMaxArity - count));
  return std::bit_cast<StepCode>(static_cast<uint64_t>(op) | count << 8 | dtypes << 16);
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
[[gnu::always_inline]] inline bool can_take_over(const TensorOrScalar* operands, int index,
                                                 int count) {
  for (int later = index + 1; later < count; ++later)
    if (operands[later].operator->() == operands[index].operator->()) return false;
  return Access::is_expiring(operands[index]);
}

}  // namespace

[[gnu::always_inline]] inline void Access::assemble(TensorLike& expression, StepCode code,
                                                    int count, const TensorOrScalar* operands,
                                                    const Layout* layout, bool owned) noexcept {
  Step* out = expression.steps_;
#pragma GCC unroll 4
  for (int i = 0; i < count; ++i) {
    if (operands[i].is_number())
      *out++ = graph::number_step(operands[i].number(), code.takes[i]);
    else
      out = append(*operands[i], can_take_over(operands, i, count), out);
  }
  out->code = code;
  expression.step_count_ = static_cast<uint8_t>(out + 1 - expression.steps_);
  expression.dtype_ = code.dtype;
  expression.layout_ = layout;
  expression.owns_layout_ = owned;
}

namespace {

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
  Access::assemble(expression, code, code.arity, operands, layout.leak(), true);
}

template <int count>
void build_with(TensorLike& expression, int room, Op op, const TensorOrScalar* operands) {
  const TensorLike* model = common_model<count>(op, operands, room);
  if (!model) return build_by_the_rules(expression, room, op, operands, count);
  const bool owned = Access::owns_layout(*model);
  if (owned) Access::layout(*model)->retain();
  Access::assemble(expression, code_within<count>(op, Access::dtype(*model)), count, operands,
                   Access::layout(*model), owned);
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

void Access::convert(TensorLike& expression, int room, TensorArg source, DType dtype) {
  const Layout& layout = graph::layout_of("to", *source);
  LayoutRef result = dtype == source->dtype_ ? LayoutRef(&layout) : ops::preserved_layout(layout);
  Tensor node;
  if (step_count(*source) >= room) node = graph::pending_tensor(source);
  const TensorOrScalar operand =
      node.defined() ? TensorOrScalar(std::move(node)) : TensorOrScalar(source);
  assemble(expression, {Op::convert, 1, dtype, {dtype}, false}, 1, &operand, result.leak(), true);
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

namespace detail {

void build(TensorLike& expression, int room, Op op, const TensorOrScalar* operands, int count) {
  if (count == 2) return build_with<2>(expression, room, op, operands);
  if (count == 1) return build_with<1>(expression, room, op, operands);
  if (count == 3) return build_with<3>(expression, room, op, operands);
  build_by_the_rules(expression, room, op, operands, count);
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
