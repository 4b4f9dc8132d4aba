#include "support/trial.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <deque>
#include <limits>

#include "math/helpers.hpp"
#include "support/check.hpp"
#include "support/reference.hpp"

namespace sinter::test {
namespace {

using namespace kernel;

// Memory between two regions that fault when touched.
class Guarded {
 public:
  static constexpr size_t kBytes = 16 << 20, kGuardBytes = 64 << 10;

  Guarded()
      : mapping_(static_cast<char*>(mmap(nullptr, kBytes + 2 * kGuardBytes, PROT_NONE,
                                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
    SINTER_ASSERT(mapping_ != MAP_FAILED);
    SINTER_ASSERT(mprotect(mapping_ + kGuardBytes, kBytes, PROT_READ | PROT_WRITE) == 0);
  }
  Guarded(const Guarded&) = delete;
  ~Guarded() { munmap(mapping_, kBytes + 2 * kGuardBytes); }

  char* place(const std::vector<char>& bytes, bool at_end) {
    SINTER_ASSERT(bytes.size() <= kBytes);
    char* start = mapping_ + kGuardBytes + (at_end ? kBytes - bytes.size() : 0);
    std::ranges::copy(bytes, start);
    return start;
  }

 private:
  char* mapping_;
};

Guarded& guarded(size_t number) {
  static thread_local std::deque<Guarded> all;
  if (all.size() <= number) all.resize(number + 1);
  return all[number];
}

template <class T>
T random_float(Random& random, bool tame) {
  using Limits = std::numeric_limits<T>;
  static constexpr T kEdges[] = {0,
                                 0.5,
                                 1,
                                 1.5,
                                 2.5,
                                 127,
                                 128,
                                 255.5,
                                 256,
                                 32768,
                                 65504,
                                 65520,
                                 0x1p-14,
                                 0x1p-25,
                                 0x1p23 - 0.5,
                                 0x1p31,
                                 0x1p32,
                                 0x1p52,
                                 0x1p63,
                                 0x1p64,
                                 Limits::min(),
                                 Limits::denorm_min(),
                                 Limits::max(),
                                 Limits::infinity(),
                                 Limits::quiet_NaN()};
  const int kind = random.below(tame ? 5 : 8);
  if (kind == 0) return static_cast<T>(random.between(-4, 4));
  if (kind < 5) return static_cast<T>(4 * random.real());
  if (kind == 5) return static_cast<T>(std::ldexp(random.real(), random.between(-30, 66)));
  return random.percent(50) ? random.one_of(kEdges) : -random.one_of(kEdges);
}

bool is_nan(uint64_t bits, Type type) {
  if (type == Type::F32) return std::isnan(std::bit_cast<float>(static_cast<uint32_t>(bits)));
  return type == Type::F64 && std::isnan(std::bit_cast<double>(bits));
}

std::string list_text(const auto& numbers) {
  std::string text;
  for (const auto number : numbers) text += format(" {}", number);
  return text;
}

}  // namespace

uint64_t random_number(Random& random, Type type, bool tame) {
  if (type == Type::Bool) return random.percent(50) ? 0 : random.one_of({1, 1, 2, 128, 255});
  if (is_float(type) && !tame && random.percent(10)) return random.bits();
  if (type == Type::F32) return std::bit_cast<uint32_t>(random_float<float>(random, tame));
  if (type == Type::F64) return std::bit_cast<uint64_t>(random_float<double>(random, tame));
  const int width = 8 * size_of(type);
  switch (random.below(5)) {
    case 0: return random.bits();
    case 1: return (uint64_t{1} << (width - 1)) - random.below(2);
    case 2: return (uint64_t{1} << random.below(width)) + random.between(-1, 1);
    default: return random.between(-3, 9);
  }
}

class Trial::Recorder final : public Witness {
 public:
  explicit Recorder(Trial& trial) : trial_(trial), ranges_(trial.memories_.size()) {}

  void accessed(int slot, int64_t position) override {
    const int owner = trial_.memories_[slot].owner;
    const Memory& memory = trial_.memories_[owner];
    SINTER_ASSERT(position >= memory.first && position < memory.end);
    auto& [first, end] = ranges_[owner];
    const bool fresh = first == end;
    first = fresh ? position : std::min(first, position);
    end = fresh ? position + 1 : std::max(end, position + 1);
  }
  void faulted(int bit, int64_t culprit) override { trial_.culprits_.emplace(bit, culprit); }

  // Keeps only the part that was touched.
  void trim(Memory& memory, int size) const {
    const auto [first, end] = ranges_[memory.owner];
    for (std::vector<char>* bytes : {&memory.before, &memory.after}) {
      bytes->resize((end - memory.first) * size);
      bytes->erase(bytes->begin(), bytes->begin() + (first - memory.first) * size);
    }
    memory.first = first;
    memory.end = end;
  }

 private:
  Trial& trial_;
  std::vector<std::pair<int64_t, int64_t>> ranges_;
};

Trial::Trial(Launch launch) : launch_(std::move(launch)) {
  const auto count = static_cast<int>(program().operands.size());
  bases_.resize(count);
  for (int slot = 0; slot < count; ++slot) memories_.push_back({.owner = slot});
  for (const auto& [slot, owner] : launch_.aliases) memories_[slot].owner = owner;
  for (int slot = 0; slot < count; ++slot) make_up(slot);

  Recorder recorder(*this);
  int64_t fault_values[kMaxFaults];
  faults_ = run_reference(program(), call(bases_.data(), fault_values), &recorder);
  for (int slot = 0; slot < count; ++slot)
    if (!memories_[slot].before.empty())
      recorder.trim(memories_[slot], size_of(program().operands[slot].type));
}

void Trial::make_up(int slot) {
  const Operand& operand = program().operands[slot];
  Memory& memory = memories_[slot];
  Random random(launch_.seed * 1000 + slot);
  bases_[slot] = memory.owner == slot ? random.between(-1000, 1000) : bases_[memory.owner];
  if (memory.owner != slot || operand.role == Operand::Role::Position) return;

  memory.first = -kReach;
  memory.end = kReach + 1;
  for (int axis = 0; axis < program().axis_count; ++axis) {
    const int64_t span =
        (launch_.extents[axis] - 1) * launch_.strides[slot * program().axis_count + axis];
    (span < 0 ? memory.first : memory.end) += span;
  }
  const size_t size = size_of(operand.type);
  memory.before.resize((memory.end - memory.first) * size);
  for (size_t at = 0; at < memory.before.size(); at += size) {
    const uint64_t bits = random_number(random, operand.type, launch_.tame);
    std::memcpy(&memory.before[at], &bits, size);
  }
  memory.after = memory.before;
  bases_[slot] = reinterpret_cast<uint64_t>(memory.after.data()) - memory.first * size;
}

Call Trial::call(const uint64_t* bases, int64_t* fault_values) const {
  return {.bases = bases,
          .scalars = launch_.scalars.data(),
          .extents = launch_.extents.data(),
          .strides = launch_.strides.data(),
          .helpers = math::helper_table(),
          .fault_values = fault_values,
          .hints = launch_.hints};
}

std::string Trial::text() const {
  std::string text =
      format("seed {}, hints {}\nextents{}\nstrides{}\nscalars{}\n", launch_.seed, launch_.hints,
             list_text(launch_.extents), list_text(launch_.strides), list_text(launch_.scalars));
  for (const auto& [slot, owner] : launch_.aliases) text += format("@{} is @{}\n", slot, owner);
  return text + kernel::to_text(program());
}

std::string Trial::disagreement(const Run& run) const {
  const std::string found = disagreement(run, true);
  return found.empty() ? disagreement(run, false) : found;
}

std::string Trial::disagreement(const Run& run, bool at_end) const {
  std::vector<uint64_t> bases = bases_;
  std::vector<const char*> starts(bases.size());
  for (size_t slot = 0; slot < bases.size(); ++slot) {
    const Operand& operand = program().operands[slot];
    if (operand.role == Operand::Role::Position) continue;
    const int owner = memories_[slot].owner;
    starts[slot] = guarded(owner).place(memories_[owner].before, at_end);
    bases[slot] =
        reinterpret_cast<uint64_t>(starts[slot]) - memories_[owner].first * size_of(operand.type);
  }

  int64_t fault_values[kMaxFaults] = {};
  const uint64_t faults = run(call(bases.data(), fault_values));
  if (faults != faults_) return format("the faults are {}, not {}", faults, faults_);
  for (int bit = 0; bit < kMaxFaults; ++bit)
    if (faults >> bit & 1 && !culprits_.contains({bit, fault_values[bit]}))
      return format("fault {} blames {}, which no lane does", bit, fault_values[bit]);
  for (int slot = 0; slot < std::ssize(bases); ++slot)
    if (std::string found = compare(slot, starts[slot]); !found.empty()) return found;
  return "";
}

std::string Trial::compare(int slot, const char* actual) const {
  const Operand& operand = program().operands[slot];
  const Memory& memory = memories_[slot];
  if (operand.role == Operand::Role::Scratch ||
      std::equal(memory.after.begin(), memory.after.end(), actual))
    return "";
  const int size = size_of(operand.type);
  for (int64_t at = 0; at < memory.end - memory.first; ++at) {
    uint64_t wanted = 0, got = 0;
    std::memcpy(&wanted, &memory.after[at * size], size);
    std::memcpy(&got, actual + at * size, size);
    if (got != wanted && !(is_nan(got, operand.type) && is_nan(wanted, operand.type)))
      return format("@{}[{}] has the bits {}, not {}", slot, memory.first + at, got, wanted);
  }
  return "";
}

}  // namespace sinter::test
