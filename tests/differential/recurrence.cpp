#include "differential/recurrence.hpp"

#include <span>

#include "differential/variables.hpp"

namespace sinter::test {
namespace {

using Tensors = std::vector<Tensor>;

struct Taken {
  Taken(const Recurrence& recurrence, const Tensors& all) {
    const auto inputs_start = all.begin() + std::ssize(recurrence.state);
    const auto outside_start = inputs_start + static_cast<ptrdiff_t>(recurrence.input_count);
    state.assign(all.begin(), inputs_start);
    inputs.assign(inputs_start, outside_start);
    outside.assign(outside_start, all.end());
  }

  Tensors state, inputs, outside;
};

Tensors values_of(const Variables& variables, const std::vector<int>& numbers) {
  Tensors values;
  for (const int variable : numbers) values.emplace_back(*variables.find(variable));
  return values;
}

Scanned run_body(const Recurrence& recurrence, std::span<const Tensor> state,
                 std::span<const Tensor> items, std::span<const Tensor> outside, bool op_by_op) {
  Variables variables;
  int next = 0;
  for (const auto& given : {state, items, outside})
    for (const Tensor& tensor : given) variables.bind(next++, tensor);
  for (const Statement& statement : recurrence.body) {
    Held result = variables.call(statement);
    variables.bind(statement, op_by_op ? hold(result.value().eval()) : std::move(result));
  }
  return {values_of(variables, recurrence.state), values_of(variables, recurrence.outputs)};
}

}  // namespace

Tensors by_scan(const Statement& statement, const Tensors& all) {
  const Taken taken(statement.recurrence, all);
  auto [results, outputs] =
      scan(taken.state, taken.inputs,
           [&](const auto& state, const auto& items) {
             return run_body(statement.recurrence, state, items, taken.outside, false);
           },
           {.dim = statement.i,
            .steps = statement.k < 0 ? std::nullopt : std::optional(statement.k),
            .reverse = statement.flag});
  results.insert(results.end(), outputs.begin(), outputs.end());
  return results;
}

Tensors by_plain_loop(const Statement& statement, const Tensors& all) {
  auto [state, inputs, outside] = Taken(statement.recurrence, all);
  const int64_t dim = statement.i, steps = inputs.empty() ? statement.k : inputs[0].size(dim);
  std::vector<Tensors> outputs(steps > 0 ? statement.recurrence.outputs.size() : 0, Tensors(steps));
  for (int64_t step = 0; step < steps; ++step) {
    const int64_t t = statement.flag ? steps - 1 - step : step;
    Tensors items;
    for (const Tensor& input : inputs) items.push_back(input.select(dim, t));
    const Scanned next = run_body(statement.recurrence, state, items, outside, true);
    state = next.state;
    for (size_t n = 0; n < outputs.size(); ++n) outputs[n][t] = next.outputs[n];
  }
  for (const Tensors& slices : outputs) state.push_back(stack(slices, dim));
  return state;
}

}  // namespace sinter::test
