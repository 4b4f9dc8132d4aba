#include "problem/shaped.hpp"

namespace sinter::problem {
namespace {

Sizes constants_of(const Problem& problem) {
  Sizes numbers;
  for_each_number(problem, [&](int64_t number, bool) { numbers.emplace_back(number); });
  return numbers;
}

}  // namespace

Shaped::Shaped(const Problem& problem) : Shaped(problem, constants_of(problem)) {}

Shaped::Shaped(const Problem& problem, const Sizes& numbers) : notes(problem.size()) {
  steps = problem.steps;
  input_arguments = problem.input_arguments;
  nodes.reserve(problem.nodes.size());
  reads.reserve(problem.reads.size());
  shapes_.reserve(problem.nodes.size() + problem.reads.size());
  auto next = numbers.begin();
  const auto take_shape = [&](const Layout& layout) {
    const auto sizes = next, strides = sizes + std::ssize(layout.sizes);
    next = strides + std::ssize(layout.sizes);
    return &shapes_.emplace_back(Sizes(sizes, strides), Sizes(strides, next));
  };
  for (const auto& [recipe, layout, first_step, step_count, role] : problem.nodes)
    nodes.push_back({recipe, take_shape(*layout), first_step, step_count, role});
  for (const auto& [layout, offset, node, argument, dtype, destination] : problem.reads)
    reads.push_back({take_shape(*layout), *next++, node, argument, dtype, destination});
}

std::unique_ptr<Shaped> Shaped::view_of(const Shaped& other) {
  auto view = std::make_unique<Shaped>();
  static_cast<BasicProblem&>(*view) = other;
  view->notes = other.notes;
  return view;
}

}  // namespace sinter::problem
