#include "differential/machine.hpp"

#include <algorithm>
#include <cstring>

#include "native/kernel.hpp"
#include "support/check.hpp"
#include "support/reference.hpp"

namespace sinter::test {
namespace {

using Kind = Form::Kind;
using Status = Outcome::Status;

constexpr int kThreads = 3;

// Returns false if `action` makes a mistake that is the user's.
bool succeeds(auto action) {
  try {
    action();
    return true;
  } catch (const InternalError&) {
    throw;
  } catch (const Error&) {
    return false;
  }
}

Tensor with_layout_of(const Tensor& model, const Tensor& values) {
  Tensor result = empty_strided(model.sizes(), model.strides(), model.dtype());
  SINTER_ASSERT(values.dtype() == model.dtype() && values.sizes() == model.sizes());
  copy_by_hand(result, values);
  return result;
}

std::string hexadecimal(const std::string& elements, size_t at, size_t size) {
  std::string text = "0x";
  for (size_t n = 2 * size; n-- > 0;)
    text += "0123456789abcdef"[elements[at + n / 2] >> n % 2 * 4 & 15];
  return text;
}

std::string status_text(const Outcome& outcome) {
  if (outcome.status == Status::Skipped) return "is skipped";
  return outcome.status == Status::Done ? "succeeds" : format("throws \"{}\"", outcome.message);
}

}  // namespace

std::string difference(const Outcome& expected, const Outcome& actual) {
  if (expected.status == Status::Broke) return format("op by op it {}", status_text(expected));
  if (actual.status != expected.status)
    return format("it {}, but op by op it {}", status_text(actual), status_text(expected));
  if (actual.dtype != expected.dtype || actual.sizes != expected.sizes ||
      actual.strides != expected.strides)
    return format("it is {} {} with strides {}, but op by op {} {} with strides {}", actual.dtype,
                  IntList(actual.sizes), IntList(actual.strides), expected.dtype,
                  IntList(expected.sizes), IntList(expected.strides));
  if (actual.elements == expected.elements) return "";
  const size_t size = element_size(actual.dtype);
  const size_t element =
      (std::ranges::mismatch(actual.elements, expected.elements).in1 - actual.elements.begin()) /
      size;
  return format("element {} of {} {} has the bits {}, but op by op {}", element, actual.dtype,
                IntList(actual.sizes), hexadecimal(actual.elements, element * size, size),
                hexadecimal(expected.elements, element * size, size));
}

Machine::Machine(Way way, int64_t most_elements) : way_(way), most_elements_(most_elements) {
  set_backend(way == Way::Jit ? Backend::Jit : Backend::Interpreter);
  set_num_threads(kThreads);
  if (way == Way::OpByOp)
    native::interpreter_substitute = [](const kernel::Program& program, const kernel::Call& call) {
      return run_reference(program, call);
    };
}

Machine::~Machine() {
  variables_.clear();
  scope_.reset();
  native::interpreter_substitute = nullptr;
}

const TensorLike* Machine::find(int variable) const {
  if (variable < 0 || variable >= std::ssize(variables_)) return nullptr;
  const Held& held = variables_[variable].held;
  if (held.expression) return held.expression.get();
  return held.tensor.defined() ? &held.tensor : nullptr;
}

Outcome Machine::run(const Statement& statement) {
  if (!can_run(statement)) return {Status::Skipped};
  const ThreadLimit limit(way_ == Way::OpByOp ? 1 : kThreads);
  Outcome outcome;
  try {
    perform(statement, outcome);
  } catch (const std::exception& error) {
    const bool expected =
        dynamic_cast<const Error*>(&error) && !dynamic_cast<const InternalError*>(&error);
    outcome = {expected ? Status::Threw : Status::Broke, error.what()};
  }
  for (const Operand* operand : statement.operands())
    if (operand->moved || (operand->variable >= 0 && statement.form->kind == Kind::Drop))
      variables_[operand->variable] = {};
  return outcome;
}

bool Machine::can_run(const Statement& statement) const {
  for (const Operand* operand : statement.operands()) {
    if (operand->variable < 0) continue;
    if (!find(operand->variable)) return false;
    for (const Operand* other : statement.operands())
      if (operand->moved && other != operand && other->variable == operand->variable) return false;
  }
  std::vector<Tensor> destinations;
  for (const int variable : {statement.out.variable, statement.out2.variable}) {
    if (variable < 0) continue;
    if (is_expression(variable)) return false;
    destinations.push_back(variables_[variable].held.tensor);
  }
  if (statement.form->kind == Kind::Unseen &&
      (scope_ || std::ranges::any_of(variables_, &Variable::is_expression)))
    return false;
  return (statement.form->kind != Kind::Write && statement.form->kind != Kind::Unseen) ||
         are_distinct(destinations);
}

void Machine::perform(const Statement& statement, Outcome& outcome) {
  const Kind kind = statement.form->kind;
  const TensorLike* seen = nullptr;
  if (statement.form->has_result()) {
    Held result = way_ == Way::OpByOp ? hold(compute_at_once(statement)) : call(statement);
    check_size(result.expression ? *result.expression
                                 : static_cast<const TensorLike&>(result.tensor));
    if (statement.result >= std::ssize(variables_)) variables_.resize(statement.result + 1);
    variables_[statement.result] = {std::move(result), kind == Kind::Elementwise};
    seen = find(statement.result);
  } else if (kind == Kind::Read) {
    seen = find(statement.x.variable);
    outcome.elements = elements_of(*seen);
  } else if (kind == Kind::Write && way_ == Way::OpByOp) {
    write_at_once(statement);
  } else {
    call(statement);
  }
  if (!seen) return;
  outcome.dtype = seen->dtype();
  outcome.sizes = ints(seen->sizes());
  outcome.strides = ints(seen->strides());
}

void Machine::check_size(const TensorLike& result) const {
  SINTER_CHECK(result.numel() <= most_elements_, LimitError, "the result is too large to test");
}

Held Machine::run_form(const Statement& s, const Tensor& out, const Tensor& out2,
                       const std::function<TensorOrScalar(int)>& operand) {
  Arguments arguments{out, out2, operand(2), operand(3), operand(4), operand(5), s.i,
                      s.j, s.k,  s.p,        s.q,        s.type,     s.flag,     scope_};
  return s.form->run(arguments);
}

Tensor Machine::call_on(const Statement& statement, const Tensors& tensors) {
  Held result = run_form(statement, tensors[0], tensors[1], [&](int n) {
    return tensors[n].defined() ? TensorOrScalar(tensors[n]) : statement.operands()[n]->number;
  });
  return result.expression ? Tensor(std::move(*result.expression)) : result.tensor;
}

Held Machine::call(const Statement& statement) {
  static const Tensor kNothing;
  const auto tensor = [&](const Operand& operand) -> const Tensor& {
    return operand.variable < 0 ? kNothing : variables_[operand.variable].held.tensor;
  };
  return run_form(statement, tensor(statement.out), tensor(statement.out2), [&](int n) {
    const Operand& operand = *statement.operands()[n];
    if (operand.variable < 0) return TensorOrScalar(operand.number);
    Held& held = variables_[operand.variable].held;
    TensorLike& value = held.expression ? *held.expression : static_cast<TensorLike&>(held.tensor);
    return operand.moved ? TensorOrScalar(std::move(value)) : TensorOrScalar(value);
  });
}

Machine::Tensors Machine::tensors_of(const Statement& statement) const {
  Tensors tensors;
  for (size_t n = 0; n < tensors.size(); ++n)
    if (const int variable = statement.operands()[n]->variable; variable >= 0)
      tensors[n] = variables_[variable].held.tensor;
  return tensors;
}

// A result that faults is kept as the library made it, to throw whenever it is used.
Tensor Machine::compute_at_once(const Statement& statement) {
  const Kind kind = statement.form->kind;
  Tensors tensors = tensors_of(statement);
  // An expression becomes a separate tensor each time, so no view may reach the one that stands for
  // it.
  if (kind == Kind::Other && statement.x.variable >= 0 && is_expression(statement.x.variable))
    tensors[2] = tensors[2].clone();
  Tensor result = call_on(statement, tensors);
  check_size(result);

  const bool rounds = is_floating_point(result.dtype()) || is_complex(result.dtype());
  const auto by_hand = [&] {
    for (Tensor& t : tensors)
      if (t.defined() && t.dim() > 0)
        t = packed(t, kind == Kind::Elementwise ? result.sizes() : t.sizes());
    result = with_layout_of(result, call_on(statement, tensors));
  };
  const bool strides_matter = kind == Kind::Other || (kind == Kind::Summed && rounds);
  if (strides_matter || !succeeds(by_hand)) succeeds([&] { result.eval(); });
  // Even one op's sum is planned, so a fault in its chunks would be the same in every way.
  if (statement.form == sum_form())
    succeeds([&] { SINTER_ASSERT(is_sum(result, tensors[2], statement.p)); });
  return result;
}

void Machine::write_at_once(const Statement& statement) {
  const Tensors tensors = tensors_of(statement);
  Tensors copies;
  const bool done = succeeds([&] {
    for (size_t n = 0; n < tensors.size(); ++n)
      if (tensors[n].defined()) copies[n] = packed(tensors[n], tensors[n].sizes());
    call_on(statement, copies);
  });
  if (!done) call_on(statement, tensors);
  for (int n = 0; done && n < 2; ++n)
    if (tensors[n].defined()) copy_by_hand(tensors[n], copies[n]);
}

}  // namespace sinter::test
