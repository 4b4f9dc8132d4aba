#include "fuse/family.hpp"

#include <algorithm>
#include <bit>

#include "fuse/task.hpp"
#include "support/tuning.hpp"

namespace sinter::fuse {
namespace {

using problem::Problem;

constexpr size_t kMostMembers = 64;

template <class... Fields>
uint64_t packed(Fields... fields) {
  static_assert((sizeof(Fields) + ...) <= sizeof(uint64_t));
  uint64_t word = 0;
  ((word = word << 8 * sizeof(Fields) | static_cast<std::make_unsigned_t<Fields>>(fields)), ...);
  return word;
}

double elements_of(const Problem& problem) {
  double elements = 0;
  for (const problem::Node& node : problem.nodes)
    elements += static_cast<double>(node.layout->numel);
  for (const problem::Read& read : problem.reads)
    elements += static_cast<double>(read.layout->numel);
  return elements;
}

// Numbers that are equal now are taken to stay so, which spares formulas for all but one.
Size variable_for(Size input, bool is_extent, problem::Sizes& earlier) {
  const int64_t value = input.sample();
  if (value == 0 || value == 1) return input.exactly();
  if (is_extent) input.keep_between(value / tuning::kMostShrinking, value * tuning::kMostGrowth);
  const auto same = std::ranges::find(earlier, value, &Size::sample);
  return same != earlier.end() && *same == input ? *same : earlier.emplace_back(input);
}

}  // namespace

// It runs for each new size, so the lists are sized first and then only written.
[[gnu::flatten]] void Parts::take_from(const Problem& problem) {
  structure.resize(1 + 3 * problem.nodes.size() +
                   2 * (problem.steps.size() + problem.reads.size()));
  uint64_t* word = structure.data();
  size_t ranks = 0;
  *word++ = problem.nodes.size();
  for (const auto& [recipe, layout, first_step, step_count, role] : problem.nodes) {
    word = std::ranges::copy(std::bit_cast<std::array<uint64_t, 2>>(recipe), word).out;
    *word++ = packed(step_count, role, static_cast<uint8_t>(layout->rank()));
    ranks += layout->rank();
  }
  for (const auto& [code, source] : problem.steps) {
    *word++ = std::bit_cast<uint64_t>(code);
    *word++ = source;
  }
  for (const auto& [layout, offset, node, argument, dtype, destination] : problem.reads) {
    *word++ = packed(node, argument, dtype, destination);
    ranks += * word++ = layout->rank();
  }
  numbers.resize(2 * ranks + problem.reads.size());
  for_each_number(problem,
                  [next = numbers.data()](int64_t number, bool) mutable { *next++ = number; });
}

// If it does not, the members are of no more use.
bool Family::keeps_constants(const Parts& parts) {
  bool keeps = true;
  for (size_t i = 0; i < varies_.size(); ++i)
    if (parts.numbers[i] != first_.numbers[i] && !varies_[i]) {
      varies_[i] = 1;
      keeps = false;
    }
  return keeps;
}

const std::shared_ptr<Plan>* Family::fitted(const Problem& problem, const Parts& parts) {
  if (!keeps_constants(parts)) members_.clear();
  const auto found = std::ranges::find_if(
      members_, [&](Member& member) { return member.formulas.work_out(parts.numbers); });
  if (found == members_.end()) return nullptr;
  std::rotate(members_.begin(), found, found + 1);
  Member& member = members_.front();
  const double elements = elements_of(problem);
  seal(*member.plan, elements / std::exchange(member.elements, elements));
  return &member.plan;
}

const std::shared_ptr<Plan>& Family::add(const Problem& problem, const Parts& parts) {
  problem::Tracer tracer;
  problem::Sizes numbers, variables;
  numbers.reserve(parts.numbers.size());
  for_each_number(problem, [&](int64_t number, bool is_extent) {
    const size_t i = numbers.size();
    numbers.push_back(varies_[i] ? variable_for(tracer.input(i, number), is_extent, variables)
                                 : Size(number));
  });
  auto plan = std::make_shared<Plan>(make_plan(Shaped(problem, numbers)));
  if (members_.size() == kMostMembers) members_.pop_back();
  members_.insert(members_.begin(),
                  {std::move(plan), std::move(tracer).finish(), elements_of(problem)});
  return members_.front().plan;
}

}  // namespace sinter::fuse
