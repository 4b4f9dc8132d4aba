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

// A layout is aligned and its address has no top byte, which leaves room for these.
constexpr int kArgumentShift = 56;
constexpr uint64_t kAliasBit = 1, kLayoutBits = ((uint64_t{1} << kArgumentShift) - 1) & ~kAliasBit;

struct Entry {
  std::vector<uint64_t> key;
  std::vector<LayoutRef> layouts;
  std::shared_ptr<const plan::Plan> plan;
  const runtime::Launch* launch;
};

using Table = PerThread<Recent<Entry, 256>>;

[[gnu::noinline]] char* note_address(Body& body) {
  if (body.storage->is_pending() || body.storage->fault) return nullptr;
  body.sound_first.store(body.first(), std::memory_order_release);
  return body.first();
}

// 0 if the tensor is pending or has a fault.
[[gnu::always_inline]] inline uint64_t address_of(Body& body) {
  char* const known = body.sound_first.load(std::memory_order_acquire);
  return reinterpret_cast<uintptr_t>(known ? known : note_address(body));
}

// Numbers the leaves and the numbers as a Walk does: by first appearance, and once for the same.
struct Arguments {
  uint64_t values[2 * kMaxSteps + 3];  // with the zero, the destination and the scratch
  const Step* first_steps[2 * kMaxSteps + 2];
  uint64_t count = 1;
  uint64_t seen = 0;  // a bit of each identity's hash, which spares most searches

  template <class IsSame>
  [[gnu::always_inline]] uint64_t add(const Step& step, uint64_t value, uint64_t identity,
                                      IsSame is_same) {
    const uint64_t bit = uint64_t{1} << (identity * 0x9e3779b97f4a7c15 >> 58);
    if (seen & bit)
      for (uint64_t i = 1; i < count; ++i)
        if (values[i] == value && first_steps[i]->code.op == step.code.op &&
            is_same(*first_steps[i]))
          return i;
    seen |= bit;
    values[count] = value;
    first_steps[count] = &step;
    return count++;
  }

  uint64_t add_leaf(const Step& leaf, uint64_t address) {
    return add(leaf, address, address, [&](const Step& other) {
      return other.token.body->layout.get() == leaf.token.body->layout.get() &&
             other.code.dtype == leaf.code.dtype;
    });
  }

  uint64_t add_number(const Step& number) {
    const uint64_t argument = add(number, number.bits[0], number.bits[1],
                                  [&](const Step& other) { return is_same_number(other, number); });
    if (is_complex(number.code.dtype))
      add(number, number.bits[1], 0, [](const Step&) { return false; });
    return argument;
  }
};

// The tokens of a temporary expression end with the write.
[[gnu::noinline]] bool has_other_readers(Body& destination, std::span<const Step> expiring_steps) {
  const Body* expiring[kMaxSteps];
  size_t count = 0;
  for (const Step& step : expiring_steps)
    if (step.code.op == Op::leaf) expiring[count++] = step.token.body;
  return needs_settling(*destination.storage, &destination, {expiring, count});
}

}  // namespace

bool Shortcut::write(Body& destination, const TensorOrScalar& source) {
  if (!source.is_number() && !source->defined()) return false;
  if (!source.is_number() && Access::is_expression(*source))
    return write(destination, Access::steps(*source), Access::is_expiring(source));
  const Step only =
      source.is_number()
          ? number_step(source.number(), destination.dtype)
          : leaf_step({&Access::body(*source), version_in(Access::body(*source).state)});
  return write(destination, {&only, 1}, false);
}

bool Shortcut::write(Body& destination, std::span<const Step> steps, bool tokens_expire) {
  const Storage& target = *destination.storage;
  const uint64_t target_address = address_of(destination);
  if (!target_address || !target.writable) return false;

  Arguments arguments;
  arguments.values[0] = 0;
  key_[0] = static_cast<uint64_t>(destination.dtype);
  key_[1] = reinterpret_cast<uintptr_t>(destination.layout.get());
  uint64_t hash = key_[1], *key = key_ + 2;
  InFlight flight;
  for (const Step& step : steps) {
    uint64_t operand = 0;
    if (step.code.op == Op::leaf) {
      Body& body = *step.token.body;
      const uint64_t address = address_of(body);
      if (!address || !is_current(step.token)) return false;
      const Aliasing aliasing = aliasing_of(body, destination);
      if (aliasing == Aliasing::Other) return false;
      operand = arguments.add_leaf(step, address) << kArgumentShift |
                reinterpret_cast<uintptr_t>(body.layout.get()) |
                (aliasing == Aliasing::SameStart ? kAliasBit : 0);
    } else if (step.code.op == Op::number) {
      operand = arguments.add_number(step) << kArgumentShift;
    }
    *key++ = std::bit_cast<uint64_t>(step.code);
    *key++ = operand;
    hash = mix(hash, std::bit_cast<uint64_t>(step.code) + operand);
  }
  if (target.read_count.load(std::memory_order_acquire) > 0 &&
      has_other_readers(destination, steps.first(tokens_expire ? steps.size() : 0)))
    return false;
  size_ = static_cast<int>(key - key_);
  hash_ = hash;

  const Entry* entry = Table::mine().find(
      hash, [&](const Entry& e) { return std::equal(key_, key, e.key.begin(), e.key.end()); });
  if (!entry) return false;
  if (entry->launch->nanoseconds > InFlight::kBriefNanoseconds) {
    uint64_t bits = 0;
    for (const Step& step : steps)
      if (step.code.op == Op::leaf) bits |= InFlight::bit_of(step.token.body->storage.get());
    flight.narrow(bits);
  }
  arguments.values[arguments.count] = target_address;
  runtime::Faults faults;
  runtime::run(*entry->launch, arguments.values, 0, faults);
  // After a fault nothing has been written, and the graph will meet it again and name it.
  return faults.bits == 0;
}

void Shortcut::remember(const std::shared_ptr<const plan::Plan>& plan) const {
  if (size_ == 0) return;
  auto entry =
      std::make_unique<Entry>(Entry{{key_, key_ + size_}, {}, plan, &plan->kernels[0].launch});
  for (int i = 1; i < size_; i += 2)
    entry->layouts.emplace_back(reinterpret_cast<const Layout*>(key_[i] & kLayoutBits));
  Table::mine().insert(hash_, std::move(entry));
}

}  // namespace sinter::graph
