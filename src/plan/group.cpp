#include "plan/group.hpp"

#include <algorithm>

namespace sinter::plan {

bool Group::has(int node) const { return std::ranges::find(members, node) != members.end(); }

bool Group::is_worth_storing(int node, double times) const {
  return !facts[node].stored && facts[node].cost * (times - 1) > kCostOfStoring;
}

int Group::bit_of(Site site) {
  const auto index = std::ranges::find(sites, site) - sites.begin();
  if (index == kernel::kMaxFaults) throw MustStore{site.node, Reason::TooLarge};
  if (index == std::ssize(sites)) sites.push_back(site);
  return static_cast<int>(index);
}

}  // namespace sinter::plan
