#include "loops/linear.hpp"

#include <algorithm>

namespace sinter::loops {

Size Linear::factor_of(int variable) const {
  for (const Part& part : parts)
    if (part.variable == variable) return part.factor;
  return 0;
}

Linear& Linear::add(const Linear& other, Size factor) {
  if (factor == 0) return *this;
  constant += other.constant * factor;
  for (const Part& part : other.parts) {
    const auto at = std::ranges::lower_bound(parts, part.variable, {}, &Part::variable);
    if (at == parts.end() || at->variable != part.variable)
      parts.insert(at, {part.variable, part.factor * factor});
    else if ((at->factor += part.factor * factor) == 0)
      parts.erase(at);
  }
  return *this;
}

void Linear::replace(int variable, const Linear& value) {
  const Size factor = factor_of(variable);
  std::erase_if(parts, [&](const Part& part) { return part.variable == variable; });
  add(value, factor);
}

}  // namespace sinter::loops
