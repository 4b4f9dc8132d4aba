// A user's program as data, which can be run in several ways, shrunk, and printed as C++.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <sinter/sinter.hpp>
#include <string>
#include <vector>

#include "differential/elements.hpp"

namespace sinter::test {

using AnyExpression = Expression<detail::kMaxSteps>;

/// What a variable holds: a tensor or an expression.
struct Held {
  Tensor tensor{};
  std::unique_ptr<AnyExpression> expression{};

  const TensorLike& value() const {
    return expression ? *expression : static_cast<const TensorLike&>(tensor);
  }
};

/// A variable or a number.
struct Operand {
  int variable = -1;
  Scalar number{};
  /// The variable is passed as a temporary, and is gone afterwards.
  bool moved = false;
};

struct Form;
struct Statement;
using Script = std::vector<Statement>;

/// What a scan takes and does.
struct Recurrence {
  /// The first states, the inputs, and then the tensors from outside. The body has variables of its
  /// own, and the first ones stand for these.
  std::vector<Operand> taken;
  size_t input_count = 0;
  Script body;
  /// The body's variables that it returns. The scan's results are in this order too.
  std::vector<int> state, outputs;
};

/// One line. A form's code refers to the fields by name.
struct Statement {
  Operand out{}, out2{};  ///< the tensors that it writes
  Operand x{}, y{}, z{}, w{};
  int64_t i = 0, j = 0, k = 0;
  Ints p{}, q{};
  DType type = DType::Float32;
  bool flag = false;
  Recurrence recurrence{};

  const Form* form = nullptr;
  int result = -1;  ///< the first, if there are several

  std::array<Operand*, 6> operands() { return {&out, &out2, &x, &y, &z, &w}; }
  std::array<const Operand*, 6> operands() const { return {&out, &out2, &x, &y, &z, &w}; }
  int result_count() const;

  /// Calls `visit` with each operand, a scan's too.
  template <class Visit>
  void for_each_operand(Visit visit) {
    for (Operand* operand : operands()) visit(*operand);
    for (Operand& operand : recurrence.taken) visit(operand);
  }
};

/// A statement's fields, with its variables looked up.
struct Arguments {
  const Tensor &out, &out2;
  TensorOrScalar x, y, z, w;
  const int64_t &i, &j, &k;
  const Ints &p, &q;
  const DType& type;
  const bool& flag;
  std::optional<StableScope>& scope;
  /// The operands are contiguous copies, and a form that has a plain loop should run it.
  bool by_hand;
};

struct Form {
  enum class Kind {
    Elementwise,  ///< gives an expression
    Fresh,        ///< gives a new tensor, whose values do not depend on its operands' strides
    Summed,       ///< the same if its dtype is exact; else the strides decide the order of rounding
    Other,        ///< gives any tensor, perhaps a view
    Scan,         ///< gives several new tensors; see recurrence.hpp
    Write,        ///< changes `out` and `out2` alone
    Effect,       ///< does anything else
    Unseen,       ///< changes exposed memory, which neither a live expression nor a scope allows
    Read,
    Drop,
  };

  Kind kind;
  const char* code;
  Held (*run)(Arguments&);

  bool has_result() const { return kind <= Kind::Scan; }
};

inline Held hold(Tensor tensor) { return {std::move(tensor)}; }
inline Held hold(AnyExpression&& expression) {
  return {{}, std::make_unique<AnyExpression>(std::move(expression))};
}

/// In a form's code, lets the callee take `operand` over if the statement has moved it.
inline TensorOrScalar&& pass(TensorOrScalar& operand) { return std::move(operand); }

/// The Form of kind `kind` that is printed as `code`, and runs the statements that follow.
#define SINTER_FORM_AS(kind, code, ...)                                                          \
  [] {                                                                                           \
    static const Form form{Form::Kind::kind, code, [](Arguments& arguments) -> Held {            \
                             [[maybe_unused]] auto& [out, out2, x, y, z, w, i, j, k, p, q, type, \
                                                     flag, scope, by_hand] = arguments;          \
                             __VA_ARGS__;                                                        \
                           }};                                                                   \
    return &form;                                                                                \
  }()
/// The Forms whose code is a C++ expression with a result, and without one.
#define SINTER_VALUE(kind, ...) SINTER_FORM_AS(kind, #__VA_ARGS__, return hold(__VA_ARGS__))
#define SINTER_ACTION(kind, ...) SINTER_FORM_AS(kind, #__VA_ARGS__, __VA_ARGS__; return {})

/// `noise(p, q, type, i)`.
const Form* noise_form();
/// `sum(x, p, flag)`.
const Form* sum_form();
/// A scan along `i`, of `k` steps unless that is negative, and in reverse if `flag`.
const Form* scan_form();
/// Ends the life of `x`.
const Form* drop_form();

std::string to_cpp(const Statement& statement);
std::string to_cpp(const Script& script);

}  // namespace sinter::test
