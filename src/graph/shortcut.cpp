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

constexpr int kArgumentShift = 56;
constexpr uint64_t kAliasBit = 1, kLayoutBits = ((uint64_t{1} << kArgumentShift) - 1) & ~kAliasBit;

struct Entry {
  std::vector<uint64_t> key;
  std::vector<LayoutRef> layouts;
  std::shared_ptr<const plan::Plan> plan;
  const runtime::Launch* launch;
};

using Table = PerThread<Recent<Entry, 256>>;

}  // namespace

// Arguments are numbered as a Walk numbers them: by first appearance, and once for what is the
// same.
bool Shortcut::write(Body& destination, const TensorOrScalar& source) {
  Storage& target = *destination.storage;
  if (target.is_pending() || target.fault || !target.writable) return false;
  Step only;
  std::span<const Step> steps(&only, 1);
  if (source.is_number())
    only = number_step(source.number(), destination.dtype);
  else if (!source->defined())
    return false;
  else if (Access::is_expression(*source))
    steps = Access::steps(*source);
  else
    only = leaf_step({&Access::body(*source), version_in(Access::body(*source).state)});
  const bool tokens_expire = steps.data() != &only && Access::is_expiring(source);

  uint64_t arguments[2 * kMaxSteps + 3];
  const Body* expiring[kMaxSteps];
  size_t expiring_count = 0;
  uint64_t argument_count = 1, read_bits = 0;
  arguments[0] = 0;
  key_[0] = static_cast<uint64_t>(destination.dtype);
  key_[1] = reinterpret_cast<uintptr_t>(destination.layout.get());
  uint64_t hash = key_[0] + key_[1], *key = key_ + 2;

  InFlight flight;
  for (size_t i = 0; i < steps.size(); ++i, key += 2) {
    const Step& step = steps[i];
    const auto code = std::bit_cast<uint64_t>(step.code);
    uint64_t detail = 0;
    if (step.code.arity == 0) {
      const bool is_leaf = step.code.op == Op::leaf;
      uint64_t value = step.bits[0];
      if (is_leaf) {
        const Body& body = *step.token.body;
        const Storage& storage = *body.storage;
        if (!is_current(step.token) || storage.is_pending() || storage.fault) return false;
        value = reinterpret_cast<uintptr_t>(body.first());
        detail = reinterpret_cast<uintptr_t>(body.layout.get());
        read_bits |= InFlight::bit_of(&storage);
        if (&storage == &target || storage.borrowed || target.borrowed) {
          const Aliasing aliasing = aliasing_of(body, destination);
          if (aliasing == Aliasing::Other) return false;
          if (aliasing == Aliasing::SameStart) detail |= kAliasBit;
          if (tokens_expire) expiring[expiring_count++] = &body;
        }
      }
      uint64_t argument = argument_count;
      for (size_t j = 0; j < i; ++j) {
        const uint64_t* earlier = key_ + 2 + 2 * j;
        const uint64_t its_argument = earlier[1] >> kArgumentShift;
        if (arguments[its_argument] != value || earlier[0] != code) continue;
        if (is_leaf ? ((earlier[1] ^ detail) & kLayoutBits) != 0 : !is_same_number(steps[j], step))
          continue;
        argument = its_argument;
        break;
      }
      if (argument == argument_count) {
        arguments[argument_count++] = value;
        if (!is_leaf && is_complex(step.code.dtype)) arguments[argument_count++] = step.bits[1];
      }
      detail |= argument << kArgumentShift;
    }
    key[0] = code;
    key[1] = detail;
    hash = mix(hash, code + detail);
  }
  if (needs_settling(target, &destination, {expiring, expiring_count})) return false;
  size_ = static_cast<int>(key - key_);
  hash_ = hash;

  const Entry* entry = Table::mine().find(
      hash, [&](const Entry& e) { return std::equal(key_, key, e.key.begin(), e.key.end()); });
  if (!entry) return false;
  flight.narrow(read_bits);
  arguments[argument_count] = reinterpret_cast<uintptr_t>(destination.first());
  runtime::Faults faults;
  runtime::run(*entry->launch, arguments, 0, faults);
  // After a fault nothing has been written, and the graph will meet it again and name it.
  return faults.bits == 0;
}

void Shortcut::remember(std::shared_ptr<const plan::Plan> plan) const {
  if (size_ == 0) return;
  auto entry =
      std::make_unique<Entry>(Entry{{key_, key_ + size_}, {}, plan, &plan->kernels[0].launch});
  for (int i = 1; i < size_; i += 2)
    entry->layouts.emplace_back(reinterpret_cast<const Layout*>(key_[i] & kLayoutBits));
  Table::mine().insert(hash_, std::move(entry));
}

}  // namespace sinter::graph
