#include "loops/hosts.hpp"

namespace sinter::loops {
namespace {

// The host's loops must not have to compute a reduction for the sake of the output, which `needs`
// some.
bool can_host(const Nest& nest, int reduction, const Output& output, const List<int>& needs) {
  const Dataflow& flow = nest.flow;
  if (nest.axes_of(output) != (flow[reduction].scope | axes_in(flow[reduction].over))) return false;
  const bool scatters =
      flow[reduction].traversal == Traversal::Lanes &&
      output.index.factor_of(flow[reduction].over.back()) > kernel::kMaxFixedStride;
  if (scatters && !output.needs_host) return false;
  if (needs.empty()) return true;
  const List<int> at_hand = flow.reductions_in(flow.needed_by({flow[reduction].operands[0]}));
  return std::ranges::all_of(needs, [&](int term) { return std::ranges::count(at_hand, term); });
}

// The first of `reductions`, each of which comes after those under it, that can host it; or -1.
int host_for(const Nest& nest, const List<int>& reductions, const Output& output) {
  const List<int> needs = nest.flow.reductions_in(nest.flow.needed_by({output.term}));
  size_t passed = 0;
  for (const int reduction : reductions) {
    if (passed == needs.size() && can_host(nest, reduction, output, needs)) return reduction;
    passed += std::ranges::count(needs, reduction);
  }
  return -1;
}

}  // namespace

std::vector<Nest> find_hosts(Nest& nest) {
  if (nest.outputs.size() == 1) return {};
  List<int> roots;
  for (const Output& output : nest.outputs)
    if (!output.needs_host) roots.push_back(output.term);
  const List<int> reductions = nest.flow.reductions_in(nest.flow.needed_by(roots));
  for (Output& output : nest.outputs)
    if (!output.is_destination && !reductions.empty())
      output.host = host_for(nest, reductions, output);

  std::vector<Nest> apart;
  const auto is_homeless = [](const Output& o) { return o.needs_host && o.host < 0; };
  for (const Output& output : nest.outputs)
    if (is_homeless(output)) apart.push_back({nest.flow, {output}, nest.axes_of(output)});
  std::erase_if(nest.outputs, is_homeless);
  nest.update_parallel();
  return apart;
}

}  // namespace sinter::loops
