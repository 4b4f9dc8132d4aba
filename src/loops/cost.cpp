#include "loops/cost.hpp"

#include "loops/tree.hpp"
#include "ops/ops.hpp"
#include "rules/promotion.hpp"
#include "support/tuning.hpp"

namespace sinter::loops {
namespace {

using Does = Statement::Does;
using Is = Term::Is;

// Some elements of an argument, and the bytes between which they lie.
struct Reach {
  int space;  // reaches into different ones never overlap
  double begin, end, bytes;
};

Reach reach_of(const Dataflow& flow, int argument, const Linear& index, DType dtype,
               Addresses addresses) {
  const bool is_known = argument < std::ssize(addresses);
  const auto size = static_cast<double>(element_size(dtype));
  const double first = is_known ? static_cast<double>(addresses[argument]) : 0;
  const auto [lowest, highest] = flow.range_of(index);
  return {is_known ? -1 : argument, first + lowest.roughly() * size,
          first + (highest.roughly() + 1) * size, flow.volume(flow.axes_of(index)) * size};
}

// Accesses that come back to the same elements, as windows and stencils do, move them once.
double bytes_in(List<Reach> reaches) {
  std::ranges::sort(reaches, {}, [](const Reach& r) { return std::pair(r.space, r.begin); });
  double bytes = 0;
  for (auto next = reaches.begin(); next != reaches.end();) {
    Reach joined = *next++;
    for (; next != reaches.end() && next->space == joined.space && next->begin < joined.end;
         ++next) {
      joined.end = std::max(joined.end, next->end);
      joined.bytes += next->bytes;
    }
    bytes += std::min(joined.bytes, joined.end - joined.begin);
  }
  return bytes;
}

// A loop within strips or within a chunk is counted over its whole axis, and those once.
double trips_of(const Tree& tree, const Loop& loop) {
  if (loop.replay >= 0) return tree.nest.flow.volume(axes_in(tree.buffers[loop.replay].axes));
  if (loop.kind == Loop::Kind::Strips || loop.axis == tree.nest.chunk_axis) return 1;
  return tree.nest.flow.extents[loop.axis].roughly();
}

// A load or a store in a vector loop along `axis`.
double access_instructions(const Tree& tree, const Linear& index, int axis, int access,
                           bool writes) {
  for (const StagedAccess& staged : tree.schedule.staged)
    if (staged.access == access && staged.writes == writes)
      return staged.across < 0 || staged.whole ? 1 : 1 + tuning::kShuffleInstructions;
  if (is_gathered(tree.nest.flow, index, axis)) return tuning::kGatherInstructions;
  const double stride = std::abs(index.factor_of(axis).roughly());
  if (stride <= 1) return 1;
  // A store takes a shuffle only together with those of all other channels.
  const bool shuffles = !writes || static_cast<double>(tree.nest.outputs.size()) >= stride;
  return shuffles ? tuning::kShuffleInstructions : tuning::kGatherInstructions;
}

double time_in_a_lane(const Tree& tree, const Statement& statement, int axis) {
  const Dataflow& flow = tree.nest.flow;
  const Term& term = flow[tree.term_of(statement)];
  const int subject = statement.subject;
  if (statement.does == Does::Store)
    return time_per_element(
        access_instructions(tree, tree.nest.outputs[subject].index, axis, subject, true),
        term.dtype);
  if (statement.does != Does::Compute) return time_per_element(1, term.dtype);
  if (tree.schedule.strip > 0 && !has(flow.axes_of(subject), axis))
    return instructions_of(term) * tuning::kScalarTime / tuning::kLanes;
  // Guards that include another share their own test with those of the window's other rows.
  if (term.is == Is::Within && term.operands[0] >= 0)
    return time_per_element(tuning::kMaskInstructions, DType::Int32);
  if (term.is == Is::Within || term.is == Is::Checked)
    return time_per_element(tuning::kCheckInstructions, DType::Int64);
  if (term.is != Is::Load) return time_per_element(instructions_of(term), term.dtype);
  const double mask = term.operands[0] >= 0 ? tuning::kMaskInstructions : 0;
  return time_per_element(mask + access_instructions(tree, term.index, axis, subject, false),
                          term.dtype);
}

double arithmetic_time(const Tree& tree) {
  struct Runs {
    double trips;  // with the idle lanes of a vector loop
    int vector_axis;
  };
  const Dataflow& flow = tree.nest.flow;
  List<Runs> around(tree.loops.size(), {1, -1});
  for (const int axis : tree.schedule.outer)
    if (axis != tree.nest.chunk_axis) around[0].trips *= flow.extents[axis].roughly();
  double time = 0;
  for (size_t id = 0; id < tree.loops.size(); ++id) {
    const Loop& loop = tree.loops[id];
    const bool is_vector = loop.kind == Loop::Kind::Vector;
    const double starts = around[id].trips, trips = trips_of(tree, loop);
    // The rows of a strip share one start.
    const double idle = tuning::kLanesOfAStart / std::max(tree.schedule.strip.roughly(), 1.0);
    const Runs runs =
        is_vector ? Runs{starts * (std::max<double>(trips, tuning::kLanes) + idle), loop.axis}
                  : Runs{starts * trips, around[id].vector_axis};
    time += starts * tuning::kScalarTime / (around[id].vector_axis < 0 ? 1 : tuning::kLanes);
    for (const Statement& statement : loop.body) {
      if (statement.does == Does::Loop)
        around[statement.subject] = runs;
      else if (runs.vector_axis >= 0)
        time += runs.trips * time_in_a_lane(tree, statement, runs.vector_axis);
      else
        time += runs.trips * tuning::kScalarTime *
                (statement.does == Does::Compute ? instructions_of(flow[statement.subject]) : 1);
      if (is_vector && statement.does == Does::Combine) time += starts * tuning::kFoldTime;
    }
  }
  return time;
}

}  // namespace

double instructions_of(const detail::StepCode& code) {
  return ops::cost_of(code.op) * (is_complex(code.takes[0]) ? tuning::kComplexFactor : 1) +
         (rules::is_half(code.dtype) ? tuning::kRoundingInstructions : 0);
}

double instructions_of(const Term& term) {
  if (term.is == Is::Apply) return instructions_of(std::bit_cast<detail::StepCode>(term.code));
  const bool is_free =
      term.is == Is::Number || term.is == Is::Part || term.is == Is::Anchor || term.is == Is::Carry;
  return is_free ? 0 : 1;
}

double instructions_along(const Dataflow& flow, int term, Axes axes) {
  const Axes fixed = flow.axes_of(term);
  Axes bound = 0;
  const auto moves = [&](int id) {
    if (!(flow.axes_of(id) & (axes | bound))) return false;
    if (flow[id].is == Is::Reduce) bound |= axes_in(flow[id].over);
    return true;
  };
  double instructions = 0;
  for (const int id : flow.needed_by({term}, moves))
    instructions += instructions_of(flow[id]) *
                    flow.volume((flow.axes_of(id) | axes_in(flow[id].over)) & ~fixed);
  return instructions;
}

bool is_gathered(const Dataflow& flow, const Linear& index, int axis) {
  return std::ranges::any_of(index.parts, [&](const Linear::Part& part) {
    if (part.variable >= kMaxAxes) return has(flow.axes_of(Dataflow::term_of(part.variable)), axis);
    return part.variable == axis && abs(part.factor) > kernel::kMaxFixedStride;
  });
}

// A half type is computed in Float32.
double time_per_element(double instructions, DType dtype) {
  const auto bytes = static_cast<double>(rules::is_half(dtype) ? 4 : element_size(dtype));
  return instructions * tuning::kVectorTime * bytes / tuning::kVectorBytes;
}

double time_per_byte(double bytes) {
  if (bytes <= tuning::kOwnCacheBytes) return tuning::kOwnByteTime;
  return bytes <= tuning::kSharedCacheBytes ? tuning::kSharedByteTime : tuning::kMemoryByteTime;
}

double bytes_moved(const Nest& nest, Addresses addresses) {
  const Dataflow& flow = nest.flow;
  List<Reach> loads, stores;
  for (const int id : nest.terms())
    if (const Term& term = flow[id]; term.is == Is::Load)
      loads.push_back(reach_of(flow, term.argument, term.index, term.dtype, addresses));
  for (const Output& output : nest.outputs)
    stores.push_back(reach_of(flow, output.argument, output.index, flow[output.term].dtype, {}));
  return bytes_in(std::move(loads)) + bytes_in(std::move(stores));
}

Cost cost_of(const Tree& tree) {
  const double bytes = bytes_moved(tree.nest, {});
  return {bytes, tuning::kCallTime + std::max(arithmetic_time(tree), bytes * time_per_byte(bytes))};
}

}  // namespace sinter::loops
