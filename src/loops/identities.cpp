#include "loops/identities.hpp"

namespace sinter::loops {
namespace {

using Is = Term::Is;

bool is_plain_conversion(const Term& term) {
  return term.is == Is::Convert && term.operands[1] < 0;
}

// The total of a short Float32 sum goes to Float64 and back.
int equal_to_conversion(const Dataflow& flow, const Term& term) {
  const Term& operand = flow[term.operands[0]];
  if (operand.dtype == term.dtype) return term.operands[0];
  const bool comes_back = is_plain_conversion(operand) && operand.dtype == DType::Float64 &&
                          term.dtype == DType::Float32 &&
                          flow[operand.operands[0]].dtype == term.dtype;
  return comes_back ? operand.operands[0] : -1;
}

// Starting from the identity again changes nothing.
int equal_to_pair(const Dataflow& flow, const Term& term) {
  const Term& operand = flow[term.operands[1]];
  const bool restarts =
      term.operands[0] < 0 && operand.is == Is::Pair && operand.combine == term.combine;
  return restarts ? term.operands[1] : -1;
}

// Whether `holds` for a guard, or for one of those that it includes.
template <class Predicate>
bool any_test(const Dataflow& flow, int guard, Predicate holds) {
  for (; guard >= 0; guard = flow[guard].operands[0])
    if (holds(guard)) return true;
  return false;
}

bool exclude_each_other(const Term& a, const Term& b) {
  if (a.index.parts != b.index.parts) return false;
  const Size distance = a.index.constant - b.index.constant;
  return distance >= a.bound || -distance >= b.bound;
}

// Padding chooses the same constant at both ends of each dimension, and one choice does for all.
int equal_to_select(const Dataflow& flow, const Term& term) {
  const int guard = term.operands[0], value = term.operands[1], other = term.operands[2];
  if (value == other) return value;
  const auto falls_back = [&](int select, int to, auto if_test) {
    return flow[select].is == Is::Select && flow[select].operands[2] == to &&
           any_test(flow, flow[select].operands[0], if_test);
  };
  if (falls_back(value, other, [&](int test) { return test == guard; })) return value;
  const auto is_excluded = [&](int test) { return exclude_each_other(flow[test], flow[guard]); };
  return falls_back(other, value, is_excluded) ? other : -1;
}

int equal_term(const Dataflow& flow, const Term& term) {
  if (is_plain_conversion(term)) return equal_to_conversion(flow, term);
  if (term.is == Is::Pair) return equal_to_pair(flow, term);
  return term.is == Is::Select ? equal_to_select(flow, term) : -1;
}

}  // namespace

int add_simplified(Dataflow& flow, Term term) {
  const int equal = equal_term(flow, term);
  return equal >= 0 ? equal : flow.add(std::move(term));
}

}  // namespace sinter::loops
