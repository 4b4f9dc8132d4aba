#include "loops/nest.hpp"

#include <ranges>

namespace sinter::loops {

List<int> Nest::terms() const {
  List<int> roots = in_each_step;
  for (const Output& output : outputs) roots.push_back(output.term);
  return flow.needed_by(roots);
}

Axes Nest::bound_axes() const {
  Axes axes = steps < 0 ? 0 : axis_bit(steps);
  for (const int term : terms()) axes |= axes_in(flow[term].over);
  return axes;
}

// A term stands in the parallel loops if some way to it passes no reduction over one of its axes.
// The axes that all ways to it have passed a reduction over are its `inside`.
List<Axes> Nest::levels() const {
  List<Axes> found, inside(flow.size(), ~Axes{0});
  for (const Output& output : outputs) {
    if (output.host >= 0) continue;
    inside[output.term] = 0;
    found.push_back(axes_of(output));
  }
  const List<int> all = terms();
  for (const int id : std::views::reverse(all)) {
    const Term& term = flow[id];
    const bool reduces = term.is == Term::Is::Reduce;
    const Axes around = inside[id] & flow.axes_of(id);
    if (!around && (reduces || term.is == Term::Is::Anchor)) found.push_back(flow.axes_of(id));
    flow.for_each_operand(
        id, [&](int operand) { inside[operand] &= around | (reduces ? axes_in(term.over) : 0); });
  }
  return found;
}

Axes Nest::colliding_axes() const {
  if (!scatters()) return 0;
  Axes axes = parallel;
  for (const Linear::Part& part : outputs[0].index.parts)
    if (part.variable < kMaxAxes) axes &= ~axis_bit(part.variable);
  return axes;
}

bool Nest::can_stop_early() const {
  if (chunk_axis < 0 || outputs.size() > 1 || parallel != axis_bit(chunk_axis)) return false;
  return flow[outputs[0].term].dtype == DType::Bool &&
         std::ranges::none_of(terms(), [&](int term) { return flow[term].site >= 0; });
}

const Output& Nest::main_output() const {
  return *std::ranges::max_element(outputs, {}, [&](const Output& output) {
    return output.host < 0 ? std::popcount(axes_of(output)) : -1;
  });
}

void Nest::update_parallel() {
  parallel = 0;
  for (const Output& output : outputs)
    if (output.host < 0) parallel |= axes_of(output);
}

}  // namespace sinter::loops
