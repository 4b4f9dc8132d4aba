#include "loops/hosts.hpp"

namespace sinter::loops {
namespace {

// The host's loops must not have to compute a reduction for the sake of the output.
bool can_host(const Nest& nest, int reduction, const Output& output) {
  const Dataflow& flow = nest.flow;
  if (nest.axes_of(output) != (flow[reduction].scope | axes_in(flow[reduction].over))) return false;
  const bool scatters =
      flow[reduction].traversal == Traversal::Lanes &&
      output.index.factor_of(flow[reduction].over.back()) > kernel::kMaxFixedStride;
  if (scatters && !output.needs_host) return false;
  const List<int> at_hand = flow.reductions_in(flow.needed_by({flow[reduction].operands[0]}));
  return std::ranges::all_of(flow.needed_by({output.term}), [&](int term) {
    return flow[term].is != Term::Is::Scan &&
           (flow[term].is != Term::Is::Reduce || std::ranges::count(at_hand, term));
  });
}

}  // namespace

std::vector<Nest> find_hosts(Nest& nest) {
  if (nest.outputs.size() == 1) return {};
  List<int> roots;
  for (const Output& output : nest.outputs)
    if (!output.needs_host) roots.push_back(output.term);
  const List<int> reductions = nest.flow.reductions_in(nest.flow.needed_by(roots));
  for (Output& output : nest.outputs) {
    if (output.is_destination) continue;
    const auto host =
        std::ranges::find_if(reductions, [&](int term) { return can_host(nest, term, output); });
    if (host != reductions.end()) output.host = *host;
  }

  std::vector<Nest> apart;
  const auto is_homeless = [](const Output& o) { return o.needs_host && o.host < 0; };
  for (const Output& output : nest.outputs)
    if (is_homeless(output)) apart.push_back({nest.flow, {output}, nest.axes_of(output)});
  std::erase_if(nest.outputs, is_homeless);
  nest.update_parallel();
  return apart;
}

}  // namespace sinter::loops
