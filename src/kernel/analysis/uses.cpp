#include "kernel/analysis/uses.hpp"

#include <algorithm>

namespace sinter::kernel {
namespace {

// Calls `visit(value, user)` once for each such pair.
template <class Visit>
void for_each_use(const IndexedProgram& program, Visit visit) {
  for (Id user = 0; user < program.size(); ++user) {
    const Instruction& in = program.code[user];
    if (in.prim == Prim::End) continue;
    if (in.a != kNone) visit(in.a, user);
    if (in.b != kNone && in.b != in.a) visit(in.b, user);
    if (in.c != kNone && in.c != in.a && in.c != in.b) visit(in.c, user);
  }
}

}  // namespace

std::vector<int> count_users(const IndexedProgram& program) {
  std::vector<int> counts(program.code.size());
  for_each_use(program, [&](Id value, Id) { ++counts[value]; });
  return counts;
}

Id needed_until(const IndexedProgram& program, Id value, Id user) {
  Id until = user;
  for (Id loop = program.holder_of(user); loop > value; loop = program.holder_of(loop))
    until = program.end_of(loop);
  return until;
}

std::vector<Id> find_last_uses(const IndexedProgram& program) {
  std::vector<Id> last(program.code.size());
  for (Id id = 0; id < program.size(); ++id) last[id] = id;
  for_each_use(program, [&](Id value, Id user) {
    last[value] = std::max(last[value], needed_until(program, value, user));
  });
  return last;
}

}  // namespace sinter::kernel
