// Building expressions: the hot path of every elementwise op.
#include <algorithm>
#include <bit>
#include <cmath>

#include "graph/build/access.hpp"
#include "graph/build/reuse.hpp"
#include "ops/ops.hpp"
#include "os/per_thread.hpp"
#include "support/recent.hpp"

namespace sinter {
namespace {

using detail::Access;
using detail::kMaxArity;
using detail::NamedTensor;
using detail::Op;
using detail::RealNumber;
using detail::Step;
using detail::StepCode;
using detail::TemporaryExpression;

bool is_ordinary(const Scalar& number) {
  return number.kind() == Scalar::Kind::Integer ||
         (number.kind() == Scalar::Kind::Floating && !std::isnan(number.real()));
}

bool are_alike(const TensorLike& a, const TensorLike& b) {
  return Access::layout(a) == Access::layout(b) && Access::dtype(a) == Access::dtype(b);
}

bool keeps_dtype(Op op, DType dtype) {
  return (dtype == DType::Float32 || dtype == DType::Float64) && ops::keeps_floats(op);
}

StepCode code_of(Op op, std::span<const ops::Argument> arguments) {
  const DType dtype = arguments[arguments[0].number ? arguments.size() - 1 : 0].dtype;
  const auto is_usual = [&](const ops::Argument& x) {
    return x.number ? is_ordinary(*x.number) : x.dtype == dtype;
  };
  if (!keeps_dtype(op, dtype) || !std::ranges::all_of(arguments, is_usual))
    return ops::resolve(op, arguments);
  Step step;
  graph::put_code(step, op, static_cast<int>(arguments.size()), dtype);
  return step.code;
}

// Whether `op` on ordinary numbers and on tensors like `model` gives another like it, so that the
// rules need not be asked.
[[gnu::always_inline]] inline bool is_kept_by(Op op, const TensorLike& model) {
  return keeps_dtype(op, Access::dtype(model)) && model.defined() && Access::layout(model)->plain;
}

const TensorLike* common_model(Op op, std::span<const TensorOrScalar> operands) {
  const TensorLike* model = nullptr;
  for (const TensorOrScalar& operand : operands) {
    if (!model && !operand.is_number()) model = &*operand;
    if (operand.is_number() ? !is_ordinary(operand.number()) : !are_alike(*operand, *model))
      return nullptr;
  }
  return model && is_kept_by(op, *model) ? model : nullptr;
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
  auto& recent = os::PerThread<Recent<Entry, 512>>::mine();
  if (const Entry* found = recent.find(hash, [&](const Entry& entry) { return entry.key == key; }))
    return found->result;
  auto entry = std::make_unique<Entry>(Entry{key, ops::result_layout(op, arguments, code), {}});
  for (size_t i = 0; i < arguments.size(); ++i) entry->operands[i] = LayoutRef(arguments[i].layout);
  return recent.insert(hash, std::move(entry)).result;
}

// As a node, the planner can store it before a broadcast repeats it.
bool is_costly_to_broadcast(const TensorLike& operand, const Layout& result) {
  return Access::is_expression(operand) && Access::layout(operand)->numel < result.numel &&
         graph::is_costly(operand);
}

// A broadcast to no elements would not compute it at all.
bool would_lose_a_fault(const TensorLike& operand, const Layout& result) {
  return result.numel == 0 && Access::is_expression(operand) &&
         std::ranges::any_of(Access::steps(operand),
                             [](const Step& s) { return s.code.can_fault; });
}

bool needs_a_node(const TensorOrScalar& operand, const Layout& result) {
  return !operand.is_number() &&
         (is_costly_to_broadcast(*operand, result) || would_lose_a_fault(*operand, result));
}

int steps_of(const TensorOrScalar& operand) {
  return operand.is_number() ? 1 : Access::step_count(*operand);
}

// Returns where the op's own step goes. A temporary that comes twice is taken over the second time.
Step* put_operands(Step* out, std::span<TensorOrScalar> operands, const DType* takes) noexcept {
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].is_number()) {
      graph::put_number(*out++, operands[i].number(), takes[i]);
      continue;
    }
    bool expiring = Access::is_expiring(operands[i]);
    for (const TensorOrScalar& later : operands.subspan(i + 1))
      expiring &= later.operator->() != &*operands[i];
    out = Access::append(*operands[i], expiring, out);
  }
  return out;
}

void assemble(TensorLike& expression, const StepCode& code, TensorOrScalar* operands,
              LayoutRef layout) noexcept {
  Step* last = put_operands(Access::room(expression), {operands, code.arity}, code.takes);
  last->code = code;
  Access::describe(expression, static_cast<int>(last + 1 - Access::room(expression)), code.dtype,
                   layout.leak(), true);
}

// Turns operands into graph nodes: those that need one, and the longest ones until
// the rest have room.
[[gnu::noinline]] void assemble_from_nodes(TensorLike& expression, int room, const StepCode& code,
                                           TensorOrScalar* operands, LayoutRef layout) {
  Tensor nodes[kMaxArity];
  const auto collapse = [&](int i) {
    const TensorLike* whole = &*operands[i];
    const bool shared =
        std::any_of(operands, operands + code.arity, [&](const TensorOrScalar& other) {
          return &other != &operands[i] && other.operator->() == whole;
        });
    nodes[i] =
        graph::pending_tensor(shared ? TensorArg(*whole) : TensorArg(std::move(operands[i])));
    operands[i] = std::move(nodes[i]);
  };
  int steps = 1;
  for (int i = 0; i < code.arity; ++i) {
    if (needs_a_node(operands[i], *layout)) collapse(i);
    steps += steps_of(operands[i]);
  }
  while (steps > room) {
    const TensorOrScalar* longest =
        std::ranges::max_element(operands, operands + code.arity, {}, steps_of);
    steps -= steps_of(*longest) - 1;
    collapse(static_cast<int>(longest - operands));
  }
  assemble(expression, code, operands, std::move(layout));
}

[[gnu::noinline]] void build_by_the_rules(TensorLike& expression, int room, Op op,
                                          std::span<TensorOrScalar> given) {
  ops::Argument all[kMaxArity];
  const std::span arguments = std::span(all).first(given.size());
  std::ranges::transform(given, all, [&](const TensorOrScalar& x) -> ops::Argument {
    if (x.is_number()) return {DType::Bool, nullptr, &x.number()};
    return {Access::dtype(*x),
            x->defined() ? Access::layout(*x) : &graph::layout_of(ops::name_of(op), *x), nullptr};
  });
  const StepCode code = code_of(op, arguments);
  LayoutRef layout = remembered_layout(op, arguments, code);
  int steps = 1;
  bool needs_nodes = false;
  for (const TensorOrScalar& x : given.first(code.arity)) {
    steps += steps_of(x);
    needs_nodes |= needs_a_node(x, *layout);
  }
  if (needs_nodes || steps > room)
    assemble_from_nodes(expression, room, code, given.data(), std::move(layout));
  else
    assemble(expression, code, given.data(), std::move(layout));
}

// One operand of `build_pair`: whether it suits the quick way, its steps, and its general form.
bool suits(NamedTensor a, const TensorLike& model) { return are_alike(a.value, model); }
bool suits(TemporaryExpression a, const TensorLike& model) {
  return are_alike(a.value, model) && Access::owns_only_steps(a.value);
}
bool suits(RealNumber a, const TensorLike&) { return is_ordinary(a.value); }

int steps_of(NamedTensor) { return 1; }
int steps_of(TemporaryExpression a) { return static_cast<int>(Access::steps(a.value).size()); }
int steps_of(RealNumber) { return 1; }

[[gnu::always_inline]] inline void put(Step*& out, NamedTensor a, DType, uint64_t& listed) {
  graph::put_leaf(*out++, graph::take_token(Access::body(a.value), listed));
}
[[gnu::always_inline]] inline void put(Step*& out, TemporaryExpression a, DType, uint64_t&) {
  for (const Step& step : Access::steps(a.value)) graph::copy_step(*out++, step);
  Access::forget(a.value);
}
void put(Step*& out, RealNumber a, DType dtype, uint64_t&) {
  graph::put_number(*out++, a.value, dtype);
}

[[gnu::noinline]] void list_leaves(const TensorLike& expression) {
  for (const Step& step : Access::steps(expression))
    if (step.code.op == Op::leaf && !(step.token.body->state.load() & graph::Body::kListed))
      graph::list(*step.token.body);
}

TensorOrScalar general(NamedTensor a) { return a.value; }
TensorOrScalar general(TemporaryExpression a) { return std::move(a.value); }
TensorOrScalar general(RealNumber a) { return a.value; }

template <class A, class B>
[[gnu::noinline]] void build_in_general(TensorLike& expression, Op op, A a, B b) {
  TensorOrScalar operands[] = {general(a), general(b)};
  detail::build(expression, steps_of(operands[0]) + steps_of(operands[1]) + 1, op, operands, 2);
}

}  // namespace

void Access::convert(TensorLike& expression, int room, TensorArg&& source, DType dtype) {
  const Layout& layout = graph::layout_of("to", *source);
  LayoutRef result = dtype == source->dtype_ ? LayoutRef(&layout) : ops::preserved_layout(layout);
  TensorOrScalar operand = std::move(source);
  Tensor node;
  if (step_count(*operand) >= room) {
    node = graph::pending_tensor(std::move(operand));
    operand = std::move(node);
  }
  assemble(expression, {Op::convert, 1, false, dtype, {dtype}}, &operand, std::move(result));
}

void Access::copy_expression(TensorLike& expression, TensorArg&& source) noexcept {
  if (!source->defined()) return;
  expression.layout_ = source->layout_;
  expression.dtype_ = source->dtype_;
  expression.step_count_ = source->step_count_;
  expression.owns_layout_ = source->owns_layout_;
  if (expression.owns_layout_) expression.layout_->retain();
  append(*source, is_expiring(source), expression.steps_);
}

namespace detail {

void build(TensorLike& expression, int room, Op op, TensorOrScalar* operands, int count) {
  const std::span list(operands, count);
  int steps = 1;
  for (TensorOrScalar& operand : list) {
    if (Access::is_named_expression(operand) && graph::is_costly(*operand)) [[unlikely]]
      if (Tensor value = graph::value_if_reused(*operand); value.defined()) {
        operand = std::move(value);
        return build(expression, room, op, operands, count);
      }
    steps += steps_of(operand);
  }
  const TensorLike* model = steps <= room ? common_model(op, list) : nullptr;
  if (!model) return build_by_the_rules(expression, room, op, list);

  const DType dtype = Access::dtype(*model), takes[] = {dtype, dtype, dtype, dtype};
  const Layout* layout = Access::layout(*model);
  const bool owned = Access::owns_layout(*model);
  if (owned) layout->retain();
  Step* last = put_operands(Access::room(expression), list, takes);
  graph::put_code(*last, op, count, dtype);
  Access::describe(expression, steps, dtype, layout, owned);
}

template <class A, class B>
void build_pair(TensorLike& expression, Op op, A a, B b) {
  const TensorLike* model = nullptr;
  if constexpr (std::same_as<A, RealNumber>)
    model = &b.value;
  else
    model = &a.value;
  const bool twice =
      std::same_as<A, TemporaryExpression> && static_cast<const void*>(&a.value) == &b.value;
  if (twice || !suits(a, *model) || !suits(b, *model) || !is_kept_by(op, *model)) [[unlikely]]
    return build_in_general(expression, op, a, b);

  const DType dtype = Access::dtype(*model);
  Access::describe(expression, steps_of(a) + steps_of(b) + 1, dtype, Access::layout(*model), false);
  Step* out = Access::room(expression);
  uint64_t listed = graph::Body::kListed;
  put(out, a, dtype, listed);
  put(out, b, dtype, listed);
  graph::put_code(*out, op, 2, dtype);
  if (!listed) [[unlikely]]
    list_leaves(expression);
}

template void build_pair(TensorLike&, Op, NamedTensor, NamedTensor);
template void build_pair(TensorLike&, Op, NamedTensor, TemporaryExpression);
template void build_pair(TensorLike&, Op, NamedTensor, RealNumber);
template void build_pair(TensorLike&, Op, TemporaryExpression, NamedTensor);
template void build_pair(TensorLike&, Op, TemporaryExpression, TemporaryExpression);
template void build_pair(TensorLike&, Op, TemporaryExpression, RealNumber);
template void build_pair(TensorLike&, Op, RealNumber, NamedTensor);
template void build_pair(TensorLike&, Op, RealNumber, TemporaryExpression);

void build_conversion(TensorLike& expression, int room, TensorArg&& source, DType dtype) {
  Access::convert(expression, room, std::move(source), dtype);
}
void adopt(TensorLike& expression, TensorArg&& source) noexcept {
  Access::copy_expression(expression, std::move(source));
}
void release(TensorLike& expression) noexcept { Access::release(expression); }

}  // namespace detail
}  // namespace sinter
