#include "graph/shortcut.hpp"

#include <algorithm>
#include <bit>

#include "graph/settle.hpp"
#include "graph/walk.hpp"
#include "graph/write.hpp"
#include "support/recent.hpp"

namespace sinter::graph {
namespace {

using detail::kMaxSteps;

// The zero, two words for each step at most, the destination and the scratch.
constexpr size_t kMaxArguments = 2 * kMaxSteps + 3;

// What a step must be like for the kernel to serve it.
struct Expected {
  uint64_t code;
  const Layout* layout;  // of a leaf
  int32_t argument;      // 0 for an op
  bool repeats;          // an earlier step has set the argument, and this one must agree
  Aliasing aliasing;
};

struct Entry {
  std::vector<Expected> steps;
  const Layout* layout;
  DType dtype;
  bool has_alias;
  int destination_argument;
  const runtime::Launch* launch;
  std::shared_ptr<const plan::Plan> plan;
  std::vector<LayoutRef> layouts;
};

using Table = PerThread<Recent<Entry, 256>>;

template <class Steps>
uint64_t hash_of(const Layout* destination, const Steps& steps) {
  uint64_t hash = reinterpret_cast<uintptr_t>(destination);
  for (const auto& step : steps) hash = mix(hash, std::bit_cast<uint64_t>(step.code));
  return hash;
}

[[gnu::noinline]] bool aliases_as_expected(const Entry& entry, const Body& destination,
                                           std::span<const Step> steps) {
  return std::ranges::equal(steps, entry.steps, [&](const Step& step, const Expected& expected) {
    return !expected.layout || aliasing_of(*step.token.body, destination) == expected.aliasing;
  });
}

// Fills in `arguments` as it goes. A kernel for distinct operands also serves equal ones.
// The loop calls nothing, which keeps its variables in registers.
[[gnu::always_inline]] inline bool fits(const Entry& entry, const Body& destination,
                                        std::span<const Step> steps, uint64_t* arguments) {
  if (entry.layout != destination.layout.get() || entry.dtype != destination.dtype ||
      entry.steps.size() != steps.size())
    return false;
  const Storage* const target = destination.storage.get();
  bool may_alias = entry.has_alias || target->borrowed;
  const Expected* next = entry.steps.data();
  for (const Step& step : steps) {
    const Expected& expected = *next++;
    if (std::bit_cast<uint64_t>(step.code) != expected.code) return false;
    if (expected.argument == 0) continue;
    uint64_t value = step.bits[0];
    if (expected.layout) {
      const Body& body = *step.token.body;
      value = body.sound_address.load(std::memory_order_acquire);
      if (!value || body.layout.get() != expected.layout || !is_current(step.token)) return false;
      may_alias |= body.storage.get() == target || body.storage->borrowed;
    } else if (is_complex(step.code.dtype)) {
      arguments[expected.argument + 1] = step.bits[1];
    }
    if (expected.repeats && arguments[expected.argument] != value) return false;
    arguments[expected.argument] = value;
  }
  return !may_alias || aliases_as_expected(entry, destination, steps);
}

// The tokens of a temporary expression end with the write.
[[gnu::noinline]] bool has_other_readers(Body& destination, std::span<const Step> expiring_steps) {
  const Body* expiring[kMaxSteps];
  size_t count = 0;
  for (const Step& step : expiring_steps)
    if (step.code.op == Op::leaf) expiring[count++] = step.token.body;
  return needs_settling(*destination.storage, &destination, {expiring, count});
}

[[gnu::noinline]] void narrow(InFlight& flight, std::span<const Step> steps) {
  uint64_t bits = 0;
  for (const Step& step : steps)
    if (step.code.op == Op::leaf) bits |= InFlight::bit_of(step.token.body->storage.get());
  flight.narrow(bits);
}

}  // namespace

bool write_by_shortcut(Body& destination, std::span<const Step> steps, bool tokens_expire) {
  const Storage& target = *destination.storage;
  const uint64_t address = destination.sound_address.load(std::memory_order_acquire);
  if (!address || !target.writable) return false;

  uint64_t arguments[kMaxArguments];
  InFlight flight;
  const Entry* entry =
      Table::mine().find(hash_of(destination.layout.get(), steps),
                         [&](const Entry& e) { return fits(e, destination, steps, arguments); });
  if (!entry) return false;
  if (target.read_count.load(std::memory_order_acquire) > 0 &&
      has_other_readers(destination, steps.first(tokens_expire ? steps.size() : 0)))
    return false;
  if (entry->launch->nanoseconds > InFlight::kBriefNanoseconds) narrow(flight, steps);
  arguments[0] = 0;
  arguments[entry->destination_argument] = address;
  runtime::Faults faults;
  runtime::run(*entry->launch, arguments, 0, faults);
  // After a fault nothing has been written, and the graph will meet it again and name it.
  return faults.bits == 0;
}

void remember_shortcut(const plan::Problem& problem, std::shared_ptr<const plan::Plan> plan) {
  const plan::Node& node = problem.nodes[0];
  const uint64_t hash = hash_of(node.layout, problem.steps);
  if (Table::mine().find(hash, [&](const Entry& entry) { return entry.plan == plan; })) return;

  const runtime::Launch* launch = &plan->kernels[0].launch;
  const bool has_alias = std::ranges::any_of(
      problem.reads, [](const plan::Read& read) { return read.destination >= 0; });
  auto entry = std::make_unique<Entry>(Entry{{},
                                             node.layout,
                                             node.recipe.dtype,
                                             has_alias,
                                             problem.argument_of(0),
                                             launch,
                                             std::move(plan),
                                             {LayoutRef(node.layout)}});
  for (const auto& [code, source] : problem.steps) {
    const plan::Read* read = code.op == Op::leaf ? &problem.reads[source] : nullptr;
    const auto argument = static_cast<int32_t>(read ? read->argument : source);
    entry->steps.push_back({std::bit_cast<uint64_t>(code), read ? read->layout : nullptr, argument,
                            std::ranges::count(entry->steps, argument, &Expected::argument) > 0,
                            read && read->destination >= 0 ? Aliasing::SameStart : Aliasing::None});
    if (read) entry->layouts.emplace_back(read->layout);
  }
  Table::mine().insert(hash, std::move(entry));
}

}  // namespace sinter::graph
