#include "differential/machine.hpp"

#include <algorithm>
#include <cstring>

#include "differential/recurrence.hpp"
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
  if (way == Way::Dry) return;
  set_backend(way == Way::Jit ? Backend::Jit : Backend::Interpreter);
  set_num_threads(kThreads);
  if (way == Way::OpByOp)
    native::interpreter_substitute = [](const kernel::Program& program, const kernel::Call& call) {
      return run_reference(program, call);
    };
}

Machine::~Machine() {
  variables_.clear();
  native::interpreter_substitute = nullptr;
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
  variables_.release(statement);
  return outcome;
}

bool Machine::can_run(const Statement& statement) const {
  if (!variables_.can_pass(statement)) return false;
  const Kind kind = statement.form->kind;
  if (kind == Kind::Unseen && !variables_.allow_unseen_changes()) return false;
  if (way_ == Way::Dry || (kind != Kind::Write && kind != Kind::Unseen)) return true;
  std::vector<Tensor> destinations;
  for (const Operand& out : {statement.out, statement.out2})
    if (out.variable >= 0) destinations.push_back(variables_.tensor(out));
  return are_distinct(destinations);
}

void Machine::perform(const Statement& statement, Outcome& outcome) {
  const Kind kind = statement.form->kind;
  const TensorLike* seen = nullptr;
  if (kind == Kind::Scan) {
    perform_scan(statement);
    seen = find(statement.result);
  } else if (statement.form->has_result()) {
    Held result = compute(statement);
    check_size(result.value());
    variables_.bind(statement, std::move(result));
    seen = find(statement.result);
  } else if (way_ == Way::Dry) {
    return;
  } else if (kind == Kind::Read) {
    seen = find(statement.x.variable);
    outcome.elements = elements_of(*seen);
  } else if (kind == Kind::Write && way_ == Way::OpByOp) {
    write_at_once(statement);
  } else {
    variables_.call(statement);
  }
  if (!seen) return;
  outcome.dtype = seen->dtype();
  outcome.sizes = ints(seen->sizes());
  outcome.strides = ints(seen->strides());
}

void Machine::check_size(const TensorLike& result) const {
  SINTER_CHECK(result.numel() <= most_elements_, LimitError, "the result is too large to test");
}

Held Machine::compute(const Statement& statement) {
  if (way_ == Way::OpByOp) return hold(compute_at_once(statement));
  Held result = variables_.call(statement);
  if (way_ != Way::Dry) return result;
  const TensorLike& value = result.value();
  check_size(value);
  return hold(empty_strided(value.sizes(), value.strides(), value.dtype()));
}

// A result that faults is kept as the library made it, to throw whenever it is used.
Tensor Machine::compute_at_once(const Statement& statement) {
  const Kind kind = statement.form->kind;
  Tensors tensors = variables_.tensors_of(statement);
  // An expression becomes a separate tensor each time, so no view may reach the one that stands for
  // it.
  if (kind == Kind::Other && statement.x.variable >= 0 && is_expression(statement.x.variable))
    tensors[2] = tensors[2].clone();
  Tensor result = variables_.call_on(statement, tensors);
  check_size(result);

  const bool rounds = is_floating_point(result.dtype()) || is_complex(result.dtype());
  const auto by_hand = [&] {
    for (Tensor& t : tensors)
      if (t.defined() && t.dim() > 0)
        t = packed(t, kind == Kind::Elementwise ? result.sizes() : t.sizes());
    result = with_layout_of(result, variables_.call_on(statement, tensors, true));
  };
  const bool strides_matter = kind == Kind::Other || (kind == Kind::Summed && rounds);
  if (strides_matter || !succeeds(by_hand)) succeeds([&] { result.eval(); });
  // Even one op's sum is planned, so a fault in its chunks would be the same in every way.
  if (statement.form == sum_form())
    succeeds([&] { SINTER_ASSERT(is_sum(result, tensors[2], statement.p)); });
  return result;
}

void Machine::write_at_once(const Statement& statement) {
  const Tensors tensors = variables_.tensors_of(statement);
  Tensors copies;
  const bool done = succeeds([&] {
    for (size_t n = 0; n < tensors.size(); ++n)
      if (tensors[n].defined()) copies[n] = packed(tensors[n], tensors[n].sizes());
    variables_.call_on(statement, copies, true);
  });
  if (!done) variables_.call_on(statement, tensors);
  for (int n = 0; done && n < 2; ++n)
    if (tensors[n].defined()) copy_by_hand(tensors[n], copies[n]);
}

// If anything faults, the results are kept as the library made them.
void Machine::perform_scan(const Statement& statement) {
  std::vector<Tensor> taken;
  for (const Operand& operand : statement.recurrence.taken)
    taken.emplace_back(*find(operand.variable));
  std::vector<Tensor> results = by_scan(statement, taken);
  for (const Tensor& result : results) check_size(result);
  const auto by_hand = [&] {
    eval(taken);
    const std::vector<Tensor> plain = by_plain_loop(statement, taken);
    for (size_t n = 0; n < plain.size(); ++n) results[n] = with_layout_of(results[n], plain[n]);
  };
  if (way_ == Way::OpByOp && !succeeds(by_hand)) succeeds([&] { eval(results); });
  for (size_t n = 0; n < results.size(); ++n)
    variables_.bind(statement.result + static_cast<int>(n), std::move(results[n]));
}

}  // namespace sinter::test
