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
  const runtime::Launch* launch;
  std::vector<uint64_t> codes{};
  std::vector<Expected> leaves{}, numbers{};
  std::vector<Temporary> temporaries{};
  std::shared_ptr<const fuse::Plan> plan{};
  std::vector<LayoutRef> layouts{};
};

struct Table {
  Recent<Entry, 512> recent;
  // The entry that last served a destination. It can be fetched before the steps are even written.
  std::array<const Entry*, 128> guesses{};

  const Entry*& guess_for(const Body& destination) {
    return guesses[reinterpret_cast<uintptr_t>(&destination) / runtime::kLine % guesses.size()];
  }
};

template <class Steps>
uint64_t hash_of(const Layout* destination, const Steps& steps,
                 std::span<const Temporary> temporaries) {
  uint64_t hash = reinterpret_cast<uintptr_t>(destination);
  for (const auto& step : steps) hash = mix(hash, std::bit_cast<uint64_t>(step.code));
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
      !std::ranges::equal(steps, entry.codes, {}, [](const Step& step) {
        return std::bit_cast<uint64_t>(step.code);
      })) [[unlikely]]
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
  return PerThread<Table>::mine().recent.find(hash_of(destination.layout.get(), steps, temporaries),
                                              serves);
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
  if (fate == Fate::LivesOn || !unfolded.take(source, fate == Fate::TensorEnds ? Body::kHeld : 1) ||
      unfolded.temporary_count == 0)
    return false;
  const std::span<const Step> steps(unfolded.steps, unfolded.step_count);
  const Entry* entry =
      look_up(destination, steps, {unfolded.temporaries, unfolded.temporary_count}, arguments);
  return entry && run(*entry, destination, steps, steps, arguments, flight);
}

std::unique_ptr<Entry> entry_for(const problem::Problem& problem, const UnfoldedProblem& unfolded,
                                 const std::shared_ptr<const fuse::Plan>& plan) {
  const problem::Node& root = problem.nodes.back();
  const bool has_alias = std::ranges::any_of(
      problem.reads, [](const problem::Read& read) { return read.destination >= 0; });
  auto entry = std::make_unique<Entry>(Entry{root.layout, root.recipe.dtype, has_alias,
                                             problem.argument_of(problem.size() - 1),
                                             &std::get<runtime::Launch>(plan->tasks[0].work)});
  entry->plan = plan;
  entry->temporaries.assign(unfolded.temporaries.begin(), unfolded.temporaries.end());
  for (const problem::Node& node : problem.nodes) entry->layouts.emplace_back(node.layout);
  for (const problem::Read& read : problem.reads) entry->layouts.emplace_back(read.layout);
  for (const auto& [code, source] : unfolded.steps) {
    const auto step = static_cast<uint8_t>(entry->codes.size());
    entry->codes.push_back(std::bit_cast<uint64_t>(code));
    const problem::Read* read = code.op == Op::leaf ? &problem.reads[source] : nullptr;
    if (read ? read->node >= 0 : code.op != Op::number) continue;
    std::vector<Expected>& alike = read ? entry->leaves : entry->numbers;
    const auto argument = static_cast<int32_t>(read ? read->argument : source);
    alike.push_back({read ? read->layout : nullptr, argument, step,
                     std::ranges::count(alike, argument, &Expected::argument) > 0,
                     read && read->destination >= 0 ? Aliasing::SameStart : Aliasing::None});
  }
  return entry;
}

}  // namespace

bool write_by_shortcut(Body& destination, std::span<const Step> steps, Fate fate) {
  if (!destination.sound_address.load(std::memory_order_acquire) || !destination.storage->writable)
      [[unlikely]]
    return false;
  // The graph launches the same kernel, and has the problem that a profile needs to name it.
  // It also refuses what the body of a scan must not write.
  if (profile::is_on() || Trace::innermost) [[unlikely]]
    return false;

  uint64_t arguments[kMaxArguments];
  Flight flight;
  const Entry*& guess = PerThread<Table>::mine().guess_for(destination);
  if (!guess || !fits(*guess, destination, steps, arguments)) [[unlikely]] {
    if (std::ranges::any_of(steps, is_pending_leaf))
      return write_temporaries(destination, steps, fate, arguments, flight);
    if (guess = look_up(destination, steps, {}, arguments); !guess) return false;
  }
  return run(*guess, destination, steps,
             steps.first(fate == Fate::ExpressionEnds ? steps.size() : 0), arguments, flight);
}

void remember_shortcut(const problem::Problem& problem,
                       const std::shared_ptr<const fuse::Plan>& plan) {
  const fuse::Task& task = plan->tasks[0];
  if (plan->tasks.size() > 1 || task.outputs.size() > 1 ||
      !std::holds_alternative<runtime::Launch>(task.work))
    return;
  UnfoldedProblem unfolded;
  if (!unfolded.take(problem)) return;
  const uint64_t hash = hash_of(problem.nodes.back().layout, unfolded.steps, unfolded.temporaries);
  Table& table = PerThread<Table>::mine();
  if (table.recent.find(hash, [&](const Entry& entry) { return entry.plan == plan; })) return;
  table.guesses = {};  // one may point to the entry that this replaces
  table.recent.insert(hash, entry_for(problem, unfolded, plan));
}

}  // namespace sinter::graph
