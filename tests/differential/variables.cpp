#include "differential/variables.hpp"

#include <algorithm>

namespace sinter::test {

const TensorLike* Variables::find(int variable) const {
  if (variable < 0 || variable >= std::ssize(variables_)) return nullptr;
  const Held& held = variables_[variable].held;
  return held.expression || held.tensor.defined() ? &held.value() : nullptr;
}

const Tensor& Variables::tensor(const Operand& operand) const {
  static const Tensor kNothing;
  return operand.variable < 0 ? kNothing : variables_[operand.variable].held.tensor;
}

Variables::Tensors Variables::tensors_of(const Statement& statement) const {
  Tensors tensors;
  for (size_t n = 0; n < tensors.size(); ++n) tensors[n] = tensor(*statement.operands()[n]);
  return tensors;
}

bool Variables::can_pass(const Statement& statement) const {
  for (const Operand* operand : statement.operands()) {
    if (operand->variable < 0) continue;
    if (!find(operand->variable)) return false;
    for (const Operand* other : statement.operands())
      if (operand->moved && other != operand && other->variable == operand->variable) return false;
  }
  for (const int variable : {statement.out.variable, statement.out2.variable})
    if (variable >= 0 && is_expression(variable)) return false;
  return std::ranges::all_of(statement.recurrence.taken,
                             [&](const Operand& operand) { return find(operand.variable); });
}

bool Variables::allow_unseen_changes() const {
  return !scope_ && std::ranges::none_of(variables_, &Variable::is_expression);
}

Held Variables::run_form(const Statement& s, const Tensor& out, const Tensor& out2,
                         const std::function<TensorOrScalar(int)>& operand, bool by_hand) {
  Arguments arguments{out, out2, operand(2), operand(3), operand(4), operand(5), s.i,    s.j,
                      s.k, s.p,  s.q,        s.type,     s.flag,     scope_,     by_hand};
  return s.form->run(arguments);
}

Held Variables::call(const Statement& statement) {
  return run_form(
      statement, tensor(statement.out), tensor(statement.out2),
      [&](int n) {
        const Operand& operand = *statement.operands()[n];
        if (operand.variable < 0) return TensorOrScalar(operand.number);
        Held& held = variables_[operand.variable].held;
        TensorLike& value =
            held.expression ? *held.expression : static_cast<TensorLike&>(held.tensor);
        return operand.moved ? TensorOrScalar(std::move(value)) : TensorOrScalar(value);
      },
      false);
}

Tensor Variables::call_on(const Statement& statement, const Tensors& tensors, bool by_hand) {
  Held result = run_form(
      statement, tensors[0], tensors[1],
      [&](int n) {
        return tensors[n].defined() ? TensorOrScalar(tensors[n]) : statement.operands()[n]->number;
      },
      by_hand);
  return result.expression ? Tensor(std::move(*result.expression)) : result.tensor;
}

Variables::Variable& Variables::place_for(int variable) {
  if (variable >= std::ssize(variables_)) variables_.resize(variable + 1);
  return variables_[variable];
}

void Variables::bind(const Statement& statement, Held result) {
  place_for(statement.result) = {std::move(result),
                                 statement.form->kind == Form::Kind::Elementwise};
}

void Variables::bind(int variable, Tensor tensor) {
  place_for(variable) = {hold(std::move(tensor))};
}

void Variables::release(const Statement& statement) {
  for (const Operand* operand : statement.operands())
    if (operand->moved || (operand->variable >= 0 && statement.form->kind == Form::Kind::Drop))
      variables_[operand->variable] = {};
}

void Variables::clear() {
  variables_.clear();
  scope_.reset();
}

}  // namespace sinter::test
