#include "schedules/model.hpp"

#include <algorithm>

#include "graph/evaluate/summaries.hpp"
#include "support/format.hpp"

namespace sinter::test {
namespace {

// With few variables, threads often meet on the same ones.
constexpr size_t kMaxVariables = 8;
constexpr int kMostTries = 5;
constexpr int64_t kNarrow = 4, kWideEnoughForSummaries = graph::kSummaryInputBytes / 4;

}  // namespace

Tensor Operand::operator*() const {
  return count == variable->count ? variable->tensor : variable->tensor.narrow(0, first, count);
}

std::string to_text(const Operand& operand) {
  const auto& [variable, first, count] = operand;
  if (count == variable->count) return variable->name;
  return format("{}[{}:{}]", variable->name, first, first + count);
}

Model::Model(uint64_t seed)
    : random_(seed), width_(random_.percent(10) ? kWideEnoughForSummaries : kNarrow) {}

void Model::run(const std::string& thread, const Choose& choose) {
  for (int tries = 0; tries < kMostTries && !try_to_run(thread, choose);) ++tries;
}

// Whatever may hold the last handle of a tensor is declared before the lock, and so ends after it.
bool Model::try_to_run(const std::string& thread, const Choose& choose) {
  std::shared_ptr<Variable> gone;
  Draft draft(*this);
  Action action;
  std::unique_lock lock(mutex_);
  action = choose(draft);
  if (!draft.is_legal_) return false;
  draft.begin();
  log_ += format("{} begins  {}\n", thread, action.text);

  lock.unlock();
  const bool is_right = std::exchange(action.run, nullptr)();
  lock.lock();

  gone = draft.end();
  log_ += format("{} ends{}\n", thread, is_right ? "" : ", WRONG");
  failed_ |= !is_right;
  return true;
}

Operand Draft::pick(bool expression, int least_rows, int64_t most_width) {
  std::vector<Operand> candidates = all();
  std::erase_if(candidates, [&](const Operand& x) {
    return x.variable->expression.has_value() != expression || x.count < least_rows ||
           x.width() > most_width;
  });
  require(!candidates.empty());
  if (!candidates.empty()) return random().one_of(candidates);
  auto nothing = std::make_shared<Memory>(Memory{Rows(kMaxRows), 1});
  return {std::make_shared<Variable>(Variable{"", std::move(nothing), 0, least_rows}), 0,
          least_rows};
}

Operand Draft::part_of(Operand whole, int count) {
  return {std::move(whole.variable), random().between(0, whole.count - count), count};
}

Operand Draft::any() {
  const Operand whole = pick(false, 1, width());
  return part_of(whole, random().one_of({1, whole.count, random().between(1, whole.count)}));
}

Operand Draft::fitting(const Operand& other) {
  const int count = random().percent(85) ? other.count : 1;
  return part_of(pick(false, count, other.width()), count);
}

Operand Draft::expression() { return pick(true, 1, width()); }

Operand Draft::origin_of(const Operand& operand) {
  const auto& [name, first] = operand.variable->made_from;
  for (const auto& variable : model_.variables_)
    if (variable->name == name) return {variable, first, operand.count};
  require(false);
  return operand;
}

std::vector<Operand> Draft::all() {
  std::vector<Operand> operands;
  for (const auto& variable : model_.variables_) operands.push_back({variable, 0, variable->count});
  return operands;
}

bool Draft::can_read(const Operand& operand) const {
  const int* writers = operand.memory().writers + operand.variable->first + operand.first;
  return std::all_of(writers, writers + operand.count, std::logical_not());
}

Rows Draft::read(const Operand& operand) {
  require(can_read(operand));
  Rows rows;
  for (int i = 0; i < operand.count; ++i) {
    const int row = operand.variable->first + operand.first + i;
    accesses_.push_back({operand.variable->memory, row, {}});
    rows.push_back(operand.memory().rows[row]);
  }
  return rows;
}

void Draft::guard(const Operand& operand) {
  for (int row = 0; row < kMaxRows; ++row) {
    require(operand.memory().writers[row] == 0);
    accesses_.push_back({operand.variable->memory, row, {}});
  }
}

void Draft::write(const Operand& operand, const Rows& rows) {
  for (int i = 0; i < operand.count; ++i) {
    const int row = operand.variable->first + operand.first + i;
    require(operand.memory().readers[row] == 0 && operand.memory().writers[row] == 0);
    accesses_.push_back({operand.variable->memory, row, rows[i % rows.size()]});
  }
}

std::shared_ptr<Variable> Draft::define(Rows rows, int64_t width) {
  const int count = static_cast<int>(rows.size());
  return defined_ = std::make_shared<Variable>(
             Variable{format("v{}", model_.made_++),
                      std::make_shared<Memory>(Memory{std::move(rows), width}), 0, count});
}

std::shared_ptr<Variable> Draft::define_view(const Operand& operand) {
  return defined_ = std::make_shared<Variable>(
             Variable{format("v{}", model_.made_++), operand.variable->memory,
                      operand.variable->first + operand.first, operand.count});
}

void Draft::count_accesses(int change) {
  for (const auto& [memory, row, written] : accesses_)
    (written ? memory->writers : memory->readers)[row] += change;
}

void Draft::begin() {
  count_accesses(1);
  for (const auto& [memory, row, written] : accesses_)
    if (written) memory->rows[row] = *written;
}

// Returns the variable that had to make room, if one did.
std::shared_ptr<Variable> Draft::end() {
  count_accesses(-1);
  auto& variables = model_.variables_;
  std::erase(variables, dropped_);
  if (!defined_) return nullptr;
  if (variables.size() == kMaxVariables)
    return std::exchange(variables[random().below(kMaxVariables)], defined_);
  variables.push_back(defined_);
  return nullptr;
}

}  // namespace sinter::test
