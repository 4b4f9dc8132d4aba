#include "graph/write/shortcut.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "graph/evaluate/walk.hpp"
#include "graph/storage/trace.hpp"
#include "graph/write/settle.hpp"
#include "graph/write/temporaries.hpp"
#include "graph/write/write.hpp"
#include "profile/listeners.hpp"
#include "support/recent.hpp"
#include "support/tuning.hpp"

namespace sinter::graph {
namespace {

using detail::kMaxSteps;

// The zero, two words for each step at most, the nodes and the scratch.
constexpr size_t kMaxArguments = 2 * kMaxSteps + Unfolded::kMaxTemporaries + 3;

// What a leaf or a number must be like for the kernel to serve it.
struct Expected {
  const Layout* layout;  // of a leaf
  int32_t argument;
  uint8_t step;
  bool repeats;  // an earlier step has set the argument, and this one must agree
  Aliasing aliasing;
};

struct Entry {
  const Layout* layout;
  DType dtype;
  bool has_alias;
  int destination_argument;
  const runtime::Launch* launch = nullptr;
  std::vector<uint64_t> codes{};
  std::vector<Expected> leaves{}, numbers{};
  std::vector<Temporary> temporaries{};
  std::shared_ptr<const fuse::Plan> plan{};
  std::vector<LayoutRef> layouts{};
};

// A write that comes with ever new layouts. Each use puts its own in.
struct Pattern {
  Entry entry;
  problem::Problem problem;
  std::vector<int32_t> read_of_step;
};

struct Table {
  Recent<Entry, 512> recent;
  Recent<Pattern, 128> patterns;
  // The entry that last served a destination. It can be fetched before the steps are even written.
  std::array<const Entry*, 128> guesses{};

  const Entry*& guess_for(const Body& destination) {
    return guesses[reinterpret_cast<uintptr_t>(&destination) / runtime::kLine % guesses.size()];
  }
};

constexpr auto code_of = [](const auto& step) { return std::bit_cast<uint64_t>(step.code); };

template <class Steps>
[[gnu::always_inline]] inline bool has_codes(const Entry& entry, const Steps& steps) {
  return std::ranges::equal(steps, entry.codes, {}, code_of);
}

template <class Steps>
uint64_t hash_of(const Steps& steps) {
  uint64_t hash = 0;
  for (const auto& step : steps) hash = mix(hash, code_of(step));
  return hash;
}

template <class Steps>
uint64_t hash_of(const Layout* destination, const Steps& steps,
                 std::span<const Temporary> temporaries) {
  uint64_t hash = mix(hash_of(steps), reinterpret_cast<uintptr_t>(destination));
  for (const Temporary& temporary : temporaries)
    hash = mix(hash, reinterpret_cast<uintptr_t>(temporary.layout));
  return hash;
}

[[gnu::noinline]] bool aliases_as_expected(const Entry& entry, const Body& destination,
                                           std::span<const Step> steps) {
  return std::ranges::all_of(entry.leaves, [&](const Expected& leaf) {
    return aliasing_of(*steps[leaf.step].token.body, destination) == leaf.aliasing;
  });
}

[[gnu::always_inline]] inline bool set(const Expected& expected, uint64_t value,
                                       uint64_t* arguments) {
  if (expected.repeats) return arguments[expected.argument] == value;
  arguments[expected.argument] = value;
  return true;
}

// Fills in `arguments` as it goes. A kernel for distinct operands also serves equal ones.
// The loops call nothing, which keeps their variables in registers.
[[gnu::always_inline]] inline bool fits(const Entry& entry, const Body& destination,
                                        std::span<const Step> steps, uint64_t* arguments) {
  if (entry.layout != destination.layout.get() || entry.dtype != destination.dtype ||
      !has_codes(entry, steps)) [[unlikely]]
    return false;
  const Storage* const target = destination.storage.get();
  bool may_alias = entry.has_alias || target->borrowed;
  for (const Expected& leaf : entry.leaves) {
    const Token token = steps[leaf.step].token;
    const uint64_t address = token.body->sound_address.load(std::memory_order_acquire);
    if (!address || token.body->layout.get() != leaf.layout || !is_current(token) ||
        !set(leaf, address, arguments)) [[unlikely]]
      return false;
    may_alias |= token.body->storage.get() == target;
    may_alias |= token.body->storage->borrowed;
  }
  for (const Expected& number : entry.numbers) {
    const Step& step = steps[number.step];
    if (!set(number, step.bits[0], arguments)) return false;
    if (is_complex(step.code.dtype)) arguments[number.argument + 1] = step.bits[1];
  }
  return !may_alias || aliases_as_expected(entry, destination, steps);
}

[[gnu::noinline, gnu::flatten]] const Entry* look_up(const Body& destination,
                                                     std::span<const Step> steps,
                                                     std::span<const Temporary> temporaries,
                                                     uint64_t* arguments) {
  const auto serves = [&](const Entry& entry) {
    return entry.temporaries.size() == temporaries.size() &&
           (temporaries.empty() || std::memcmp(entry.temporaries.data(), temporaries.data(),
                                               temporaries.size_bytes()) == 0) &&
           fits(entry, destination, steps, arguments);
  };
  return os::PerThread<Table>::mine().recent.find(
      hash_of(destination.layout.get(), steps, temporaries), serves);
}

// The tokens of `expiring_steps` end with the write.
[[gnu::noinline]] bool has_other_readers(Body& destination, std::span<const Step> expiring_steps) {
  // Usually the destination is the only body of its storage that has ever been read. The count
  // comes first, since during the write a body can leave the list but the destination cannot join
  // it.
  const bool only_one = destination.storage->read_count == 1;
  const uint64_t state = destination.state.load();
  if (only_one && state & Body::kListed)
    return std::cmp_not_equal(state & Body::kTokens,
                              std::ranges::count_if(expiring_steps, [&](const Step& step) {
                                return step.code.op == Op::leaf && step.token.body == &destination;
                              }));
  const Body* expiring[kMaxSteps];
  size_t count = 0;
  for (const Step& step : expiring_steps)
    if (step.code.op == Op::leaf) expiring[count++] = step.token.body;
  return has_readers(*destination.storage, &destination, {expiring, count});
}

[[gnu::noinline]] void narrow(Flight& flight, std::span<const Step> steps) {
  uint64_t bits = 0;
  for (const Step& step : steps)
    if (step.code.op == Op::leaf) bits |= Flight::bit_of(step.token.body->storage.get());
  flight.narrow(bits);
}

[[gnu::always_inline]] inline bool run(const Entry& entry, Body& destination,
                                       std::span<const Step> steps,
                                       std::span<const Step> expiring_steps, uint64_t* arguments,
                                       Flight& flight) {
  const Storage& target = *destination.storage;
  if (target.read_count.load(std::memory_order_acquire) > 0 &&
      has_other_readers(destination, expiring_steps))
    return false;
  if (target.claimed) [[unlikely]]
    return false;
  if (entry.launch->nanoseconds > tuning::kBriefKernelTime) [[unlikely]]
    narrow(flight, steps);
  arguments[0] = 0;
  arguments[entry.destination_argument] = destination.sound_address.load(std::memory_order_relaxed);
  runtime::Faults faults;
  switch_point();
  runtime::run(*entry.launch, arguments, 0, faults);
  // After a fault nothing has been written, and the graph will meet it again and name it.
  return faults.bits == 0;
}

bool is_pending_leaf(const Step& step) {
  return step.code.op == Op::leaf && step.token.body->storage->is_pending();
}

[[gnu::noinline, gnu::flatten]] bool write_temporaries(Body& destination,
                                                       std::span<const Step> source, Fate fate,
                                                       uint64_t* arguments, Flight& flight) {
  Unfolded unfolded;
  if (!unfolded.take(source, fate) || unfolded.temporary_count == 0) return false;
  const std::span<const Step> steps = unfolded.all_steps();
  const Entry* entry = look_up(destination, steps, unfolded.all_temporaries(), arguments);
  return entry && run(*entry, destination, steps, steps, arguments, flight);
}

// Null unless it is one kernel with one output.
const runtime::Launch* launch_of(const fuse::Plan& plan) {
  if (plan.needs_temporary || plan.tasks.size() != 1) return nullptr;
  const fuse::Task& task = plan.tasks[0];
  return task.outputs.size() > 1 ? nullptr : std::get_if<runtime::Launch>(&task.work);
}

// It has no launch yet, and does not hold its layouts.
Entry entry_for(const problem::Problem& problem, const UnfoldedProblem& unfolded) {
  const problem::Node& root = problem.nodes.back();
  const bool has_alias = std::ranges::any_of(
      problem.reads, [](const problem::Read& read) { return read.destination >= 0; });
  Entry entry{root.layout, root.recipe.dtype, has_alias, problem.argument_of(problem.size() - 1)};
  entry.temporaries.assign(unfolded.temporaries.begin(), unfolded.temporaries.end());
  for (const auto& [code, source] : unfolded.steps) {
    const auto step = static_cast<uint8_t>(entry.codes.size());
    entry.codes.push_back(std::bit_cast<uint64_t>(code));
    const problem::Read* read = code.op == Op::leaf ? &problem.reads[source] : nullptr;
    if (read ? read->node >= 0 : code.op != Op::number) continue;
    std::vector<Expected>& alike = read ? entry.leaves : entry.numbers;
    const auto argument = static_cast<int32_t>(read ? read->argument : source);
    alike.push_back({read ? read->layout : nullptr, argument, step,
                     std::ranges::count(alike, argument, &Expected::argument) > 0,
                     read && read->destination >= 0 ? Aliasing::SameStart : Aliasing::None});
  }
  return entry;
}

void remember_entry(const problem::Problem& problem, const UnfoldedProblem& unfolded,
                    const std::shared_ptr<const fuse::Plan>& plan) {
  const uint64_t hash = hash_of(problem.nodes.back().layout, unfolded.steps, unfolded.temporaries);
  Table& table = os::PerThread<Table>::mine();
  if (table.recent.find(hash, [&](const Entry& entry) { return entry.plan == plan; })) return;
  table.guesses = {};  // one may point to the entry that this replaces
  Entry& entry = table.recent.insert(hash, std::make_unique<Entry>(entry_for(problem, unfolded)));
  entry.launch = launch_of(*plan);
  entry.plan = plan;
  for (const problem::Node& node : problem.nodes) entry.layouts.emplace_back(node.layout);
  for (const problem::Read& read : problem.reads) entry.layouts.emplace_back(read.layout);
}

// Whether the entry is of these ops and recipes, whatever their layouts.
template <class Steps>
bool has_form(const Entry& entry, const Steps& steps, std::span<const Temporary> temporaries) {
  const auto are_alike = [](const Temporary& a, const Temporary& b) {
    return a.step == b.step && a.step_count == b.step_count &&
           std::memcmp(&a.recipe, &b.recipe, sizeof a.recipe) == 0;
  };
  return has_codes(entry, steps) && std::ranges::equal(temporaries, entry.temporaries, are_alike);
}

void remember_pattern(const problem::Problem& problem, const UnfoldedProblem& unfolded) {
  auto& patterns = os::PerThread<Table>::mine().patterns;
  const auto alias_of = &problem::Read::destination;
  const auto is_same = [&](const Pattern& known) {
    return has_form(known.entry, unfolded.steps, unfolded.temporaries) &&
           known.entry.dtype == problem.nodes.back().recipe.dtype &&
           known.problem.input_arguments == problem.input_arguments &&
           std::ranges::equal(known.problem.reads, problem.reads, {}, alias_of, alias_of);
  };
  const uint64_t hash = hash_of(unfolded.steps);
  if (patterns.find(hash, is_same)) return;
  Pattern& pattern = patterns.insert(
      hash, std::make_unique<Pattern>(Pattern{entry_for(problem, unfolded), problem, {}}));
  for (const problem::BareStep& step : unfolded.steps)
    pattern.read_of_step.push_back(static_cast<int32_t>(step.source));
}

// Leaves that share a Read are given one layout, so that `fits` refuses them if they differ.
void take_layouts(Pattern& pattern, const Body& destination, const Unfolded& unfolded) {
  problem::Problem& problem = pattern.problem;
  const auto read_of = [&](int step) -> problem::Read& {
    return problem.reads[pattern.read_of_step[step]];
  };
  pattern.entry.layout = problem.nodes.back().layout = destination.layout.get();
  for (const Temporary& temporary : unfolded.all_temporaries()) {
    problem::Read& read = read_of(temporary.step);
    read.layout = temporary.view;
    read.offset = temporary.offset;
    problem.nodes[read.node].layout = temporary.layout;
  }
  for (Expected& leaf : pattern.entry.leaves) {
    if (!leaf.repeats)
      read_of(leaf.step).layout = unfolded.steps[leaf.step].token.body->layout.get();
    leaf.layout = read_of(leaf.step).layout;
  }
}

// In a profile, the graph launches the same kernel and has the problem that names it. The graph
// also refuses what the body of a scan must not write.
[[gnu::always_inline]] inline bool is_open_to_shortcuts(const Body& destination) {
  return destination.sound_address.load(std::memory_order_acquire) &&
         destination.storage->writable && !profile::is_on() && !Trace::innermost;
}

}  // namespace

bool write_by_shortcut(Body& destination, std::span<const Step> steps, Fate fate) {
  if (!is_open_to_shortcuts(destination)) [[unlikely]]
    return false;
  uint64_t arguments[kMaxArguments];
  Flight flight;
  const Entry*& guess = os::PerThread<Table>::mine().guess_for(destination);
  if (!guess || !fits(*guess, destination, steps, arguments)) [[unlikely]] {
    if (std::ranges::any_of(steps, is_pending_leaf))
      return write_temporaries(destination, steps, fate, arguments, flight);
    if (guess = look_up(destination, steps, {}, arguments); !guess) return false;
  }
  return run(*guess, destination, steps,
             steps.first(fate == Fate::ExpressionEnds ? steps.size() : 0), arguments, flight);
}

[[gnu::flatten]] bool write_by_pattern(Body& destination, std::span<const Step> source, Fate fate) {
  if (!is_open_to_shortcuts(destination)) return false;
  Flight flight;
  Unfolded unfolded;
  if (!unfolded.take(source, fate)) return false;
  const std::span<const Step> steps = unfolded.all_steps();
  uint64_t arguments[kMaxArguments];
  Pattern* const pattern =
      os::PerThread<Table>::mine().patterns.find(hash_of(steps), [&](Pattern& p) {
        if (!has_form(p.entry, steps, unfolded.all_temporaries())) return false;
        take_layouts(p, destination, unfolded);
        return fits(p.entry, destination, steps, arguments);
      });
  if (!pattern) return false;
  const fuse::FoundPlan found = fuse::plan_for(pattern->problem, true);
  pattern->entry.launch = found.plan ? launch_of(*found.plan) : nullptr;
  if (!pattern->entry.launch) return false;
  if (found.lasting) remember_shortcut(pattern->problem, found);
  const bool tokens_end = fate == Fate::ExpressionEnds || unfolded.temporary_count > 0;
  return run(pattern->entry, destination, steps, steps.first(tokens_end ? steps.size() : 0),
             arguments, flight);
}

[[gnu::noinline]] void remember_shortcut(const problem::Problem& problem,
                                         const fuse::FoundPlan& found) {
  UnfoldedProblem unfolded;
  if (!launch_of(*found.plan) || !unfolded.take(problem)) return;
  if (found.lasting)
    remember_entry(problem, unfolded, *found.lasting);
  else
    remember_pattern(problem, unfolded);
}

}  // namespace sinter::graph
