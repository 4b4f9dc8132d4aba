#include "differential/tester.hpp"

#include <algorithm>
#include <set>

#include "support/format.hpp"

namespace sinter::test {
namespace {

std::set<int64_t> input_lengths(const Script& script) {
  std::set<int64_t> lengths;
  for (const Statement& statement : script)
    if (statement.form == noise_form()) lengths.insert(statement.p.begin(), statement.p.end());
  return lengths;
}

// Sizes must go on fitting each other, so one is changed wherever it appears.
void resize(Script& script, int64_t from, int64_t to) {
  for (Statement& statement : script) {
    resize(statement.recurrence.body, from, to);
    if (statement.form == scan_form() && statement.k == from) statement.k = to;
    const auto count = std::ranges::count(statement.p, from);
    std::ranges::replace(statement.p, from, to);
    if (statement.form != noise_form() || count == 0) continue;
    // Dense strides in the same order.
    const Ints old = statement.q;
    for (size_t dim = 0; dim < old.size(); ++dim) {
      statement.q[dim] = 1;
      for (size_t inner = 0; inner < old.size(); ++inner)
        if (std::pair(old[inner], dim) < std::pair(old[dim], inner))
          statement.q[dim] *= statement.p[inner];
    }
  }
}

class Shrinker {
 public:
  Shrinker(Case failing, const Fails& fails) : best_(std::move(failing)), fails_(fails) {}

  Case run() && {
    for (bool progress = true; progress; progress = std::exchange(changed_, false)) {
      for (size_t count = std::max<size_t>(best_.script.size() / 2, 1); count > 0; count /= 2)
        remove(count);
      for (size_t at = best_.script.size(); at-- > 0;) simplify(at);
      shorten_dims();
    }
    return std::move(best_);
  }

 private:
  bool attempt(const std::function<void(Script&)>& change) {
    Case candidate{best_.most_elements, best_.script, {}};
    change(candidate.script);
    if (!fails_(candidate)) return false;
    best_ = std::move(candidate);
    return changed_ = true;
  }

  void remove(size_t count) {
    for (size_t end = best_.script.size(); end >= count; end -= count)
      attempt([&](Script& script) {
        script.erase(script.begin() + (end - count), script.begin() + end);
      });
  }

  void simplify(size_t at) {
    const Statement statement = best_.script[at];
    if (std::ranges::any_of(statement.operands(), &Operand::moved))
      attempt([&](Script& script) {
        for (Operand* operand : script[at].operands()) operand->moved = false;
      });
    if (statement.type != DType::Float32)
      attempt([&](Script& script) { script[at].type = DType::Float32; });
    if (statement.form == scan_form()) return simplify_scan(at);
    if (!statement.form->has_result() || statement.form == noise_form()) return;
    for (const Operand* operand : statement.operands())
      if (operand->variable >= 0 &&
          attempt([&](Script& script) { bypass(script, at, operand->variable); }))
        return;
    if (best_.expected.size() != best_.script.size()) return;
    attempt([&](Script& script) { script[at] = noise_like(best_.expected[at], statement.result); });
  }

  void simplify_scan(size_t at) {
    const auto change = [&](const std::function<void(Recurrence&)>& how) {
      return attempt([&](Script& script) { how(script[at].recurrence); });
    };
    const Statement scan = best_.script[at];
    const Recurrence& old = scan.recurrence;
    if (scan.flag) attempt([&](Script& script) { script[at].flag = false; });
    if (scan.k > 2) attempt([&](Script& script) { script[at].k = scan.k / 2 + 1; });
    if (!old.outputs.empty() && scan.result_count() > 1)
      change([](Recurrence& r) { r.outputs.pop_back(); });
    for (int n = 0; n < std::ssize(old.state); ++n)
      if (old.state[n] != n) change([&](Recurrence& r) { r.state[n] = n; });
    for (size_t line = old.body.size(); line-- > 0;)
      for (const Operand* operand : old.body[line].operands())
        if (operand->variable >= 0 &&
            change([&](Recurrence& r) { bypass(r, line, operand->variable); }))
          break;
    // The body's variables keep their numbers, so a tensor from outside gives way to another.
    for (size_t n = old.state.size() + old.input_count; n < old.taken.size(); ++n)
      if (old.taken[n].variable != old.taken[0].variable)
        change([&](Recurrence& r) { r.taken[n] = r.taken[0]; });
  }

  // Uses `variable` in place of a statement's result.
  static void bypass(Script& script, size_t at, int variable) {
    const int result = script[at].result;
    script.erase(script.begin() + static_cast<ptrdiff_t>(at));
    for (Statement& statement : script)
      statement.for_each_operand([&](Operand& operand) {
        if (operand.variable == result) operand.variable = variable;
      });
  }

  static void bypass(Recurrence& recurrence, size_t at, int variable) {
    const int result = recurrence.body[at].result;
    bypass(recurrence.body, at, variable);
    std::ranges::replace(recurrence.state, result, variable);
    std::ranges::replace(recurrence.outputs, result, variable);
  }

  void shorten_dims() {
    for (const int64_t length : input_lengths(best_.script))
      for (const int64_t shorter : {int64_t{2}, length / 2, length * 7 / 8})
        if (shorter > 1 && shorter < length &&
            attempt([&](Script& script) { resize(script, length, shorter); }))
          break;
  }

  Case best_;
  const Fails& fails_;
  bool changed_ = false;
};

}  // namespace

std::string find_fault(const Case& tested, Way way) {
  Machine machine(way, tested.most_elements);
  for (size_t at = 0; at < tested.script.size(); ++at) {
    const std::string wrong = difference(tested.expected[at], machine.run(tested.script[at]));
    if (!wrong.empty()) return format("at `{}` {}", to_cpp(tested.script[at]), wrong);
  }
  return "";
}

void update_expected(Case& changed, Way way) {
  Machine machine(way, changed.most_elements);
  changed.expected.clear();
  for (const Statement& statement : changed.script)
    changed.expected.push_back(machine.run(statement));
}

Statement noise_like(const Outcome& model, int variable) {
  return {.p = model.sizes,
          .q = model.strides,
          .type = model.dtype,
          .form = noise_form(),
          .result = variable};
}

Case shrink(Case failing, const Fails& fails) { return Shrinker(std::move(failing), fails).run(); }

std::string report(const Case& tested, Way way) {
  const std::string fault = find_fault(tested, way);
  if (fault.empty()) return "";
  std::string last_fault = fault;
  const Case shrunk = shrink(tested, [&](Case& candidate) {
    update_expected(candidate);
    const std::string found = find_fault(candidate, way);
    if (!found.empty()) last_fault = found;
    return !found.empty();
  });
  return format("{}  // {}\n", to_cpp(shrunk.script), last_fault);
}

std::string report_at_other_sizes(const Case& tested, Way way, uint64_t seed) {
  const std::set<int64_t> lengths = input_lengths(tested.script);
  const std::vector<int64_t> choices(lengths.upper_bound(1), lengths.end());
  if (choices.empty()) return "";
  const int64_t length = choices[seed % choices.size()];
  for (const int64_t other : {length + 1, length + 2, length * 3 / 2 + 3, length * 2, length - 1}) {
    Case resized{tested.most_elements, tested.script, {}};
    resize(resized.script, length, other);
    update_expected(resized);
    if (const std::string fault = find_fault(resized, way); !fault.empty())
      return format("{}  // with {} in place of {}, {}\n", to_cpp(resized.script), other, length,
                    fault);
  }
  return "";
}

}  // namespace sinter::test
