// In a long script nearly every statement needs the one before it, so few can simply be removed.
// Before the usual shrinker starts, both ends are therefore cut off and patched.
#include "differential/long/shrink.hpp"

#include <algorithm>
#include <set>

#include "differential/long/runner.hpp"
#include "differential/tester.hpp"

namespace sinter::test {
namespace {

// The statements that are not skipped, or none if one of them throws.
Script runnable_part(Case& candidate) {
  update_expected(candidate, Way::Dry);
  Script script;
  for (size_t at = 0; at < candidate.script.size(); ++at) {
    const Outcome::Status status = candidate.expected[at].status;
    if (status == Outcome::Status::Done)
      script.push_back(candidate.script[at]);
    else if (status != Outcome::Status::Skipped)
      return {};
  }
  return script;
}

void note_uses(const Statement& statement, std::set<int>& used) {
  if (statement.form == drop_form()) return;
  for (const Operand* operand : statement.operands())
    if (operand->variable >= 0) used.insert(operand->variable);
}

std::set<int> used_from(const Script& script, size_t begin) {
  std::set<int> used;
  for (size_t at = begin; at < script.size(); ++at) note_uses(script[at], used);
  return used;
}

// What the rest would have used is read instead.
Script without_last(const Case& whole, size_t count) {
  const size_t end = whole.script.size() - count;
  const std::set<int> used = used_from(whole.script, end);
  Script script(whole.script.begin(), whole.script.begin() + static_cast<ptrdiff_t>(end));
  for (size_t at = 0; at < end; ++at)
    if (used.contains(script[at].result) && script[at].form != noise_form())
      script.push_back({.x = {script[at].result}, .form = read_form()});
  return script;
}

// What the rest uses becomes noise, apart from indices, which must stay in range.
Script without_first(const Case& whole, size_t count) {
  std::set<int> used = used_from(whole.script, count);
  Script script(whole.script.begin() + static_cast<ptrdiff_t>(count), whole.script.end());
  for (size_t at = count; at-- > 0;) {
    const Statement& statement = whole.script[at];
    if (!used.contains(statement.result)) continue;
    const Outcome& result = whole.expected[at];
    script.insert(script.begin(), is_floating_point(result.dtype)
                                      ? noise_like(result, statement.result)
                                      : statement);
    note_uses(script.front(), used);
  }
  return script;
}

void cut(Case& best, Script (*without)(const Case&, size_t), const Fails& fails) {
  for (size_t count = best.script.size() / 2; count > 2;) {
    Case candidate{best.most_elements, without(best, count), {}};
    candidate.script = runnable_part(candidate);
    if (candidate.script.size() < best.script.size() && fails(candidate)) {
      best = std::move(candidate);
      count = std::min(count, best.script.size() / 2);
    } else {
      count /= 2;
    }
  }
}

}  // namespace

Script shrink_long(Case failing, const std::function<bool(const Script&)>& fails) {
  const Fails still_fails = [&](Case& candidate) {
    const Script script = runnable_part(candidate);
    try {
      return !script.empty() && fails(script);
    } catch (const InternalError&) {
      throw;
    } catch (const Error&) {
      return false;
    }
  };
  cut(failing, without_last, still_fails);
  cut(failing, without_first, still_fails);
  Case shrunk = shrink(std::move(failing), still_fails);
  return runnable_part(shrunk);
}

}  // namespace sinter::test
