#include "differential/long/runner.hpp"

namespace sinter::test {

Runner::Runner(Pace pace) : pace_(pace) { manual_seed(0); }

Tensor Runner::run(const Statement& statement) {
  Held result = variables_.call(statement);
  variables_.release(statement);
  if (!statement.form->has_result()) return result.tensor;
  if (pace_ == Pace::Stepwise) {
    // An expression that is still alive would keep its temporaries from being overwritten.
    if (result.expression) result = hold(Tensor(std::move(*result.expression)));
    result.tensor.eval();
  }
  variables_.bind(statement, std::move(result));
  return {};
}

const Form* read_form() { return SINTER_FORM_AS(Read, "x->eval()", return hold(x->eval())); }

}  // namespace sinter::test
