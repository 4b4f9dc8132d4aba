// The variables of a running script, and calls of forms on them.
#pragma once

#include <functional>
#include <vector>

#include "differential/script.hpp"

namespace sinter::test {

class Variables {
 public:
  /// One for each of a statement's operands; undefined for a number.
  using Tensors = std::array<Tensor, 6>;

  /// Null if the variable is gone.
  const TensorLike* find(int variable) const;
  /// Whether the script declares it `auto`, whatever it holds in this run.
  bool is_expression(int variable) const { return variables_[variable].is_expression; }
  const Tensor& tensor(const Operand& operand) const;
  Tensors tensors_of(const Statement& statement) const;

  /// Whether its variables live, none is both moved and used, and no expression is written.
  bool can_pass(const Statement& statement) const;
  bool allow_unseen_changes() const;

  Held call(const Statement& statement);
  /// Calls the form on other tensors than the statement's own.
  Tensor call_on(const Statement& statement, const Tensors& tensors, bool by_hand = false);
  void bind(const Statement& statement, Held result);
  void bind(int variable, Tensor tensor);
  /// Lets go of what the statement has moved or dropped.
  void release(const Statement& statement);
  void clear();

 private:
  struct Variable {
    Held held;
    bool is_expression = false;
  };

  Held run_form(const Statement& s, const Tensor& out, const Tensor& out2,
                const std::function<TensorOrScalar(int)>& operand, bool by_hand);
  Variable& place_for(int variable);

  std::vector<Variable> variables_;
  std::optional<StableScope> scope_;
};

}  // namespace sinter::test
