#include "plan/split.hpp"

#include <algorithm>

#include "support/integers.hpp"

namespace sinter::plan {
namespace {

using Is = Term::Is;
using Stage = Term::Stage;

// With this many independent results, threads need no chunks.
constexpr double kEnoughRows = 16, kEnoughColumns = 32768;
// In instructions on single elements. A row that is read again is better left in one cache.
constexpr double kWorthSplitting = 750'000, kWorthSplittingAReusedRow = 2'000'000;
constexpr double kMostTermsInScratch = 1 << 18;
constexpr int64_t kShortRow = 256;
constexpr int kMostAxesToSplit = kMaxAxes - 2;

bool reads(const Dataflow& flow, int reduction, int other) {
  const std::vector<int> terms = flow.needed_by({flow[reduction].operands[0]});
  return std::ranges::find(terms, other) != terms.end();
}

// Whether the loop comes again in the kernel, over data that it has brought into the cache.
bool is_reused_row(const Nest& nest, int reduction) {
  const Dataflow& flow = nest.flow;
  const int axis = flow[reduction].axis;
  return (nest.parallel & axis_bit(axis)) || std::ranges::any_of(nest.reductions(), [&](int other) {
           return flow[other].axis == axis &&
                  (reads(flow, reduction, other) || reads(flow, other, reduction));
         });
}

bool wants_splitting(const Nest& nest, int reduction, Splitting splitting) {
  const Dataflow& flow = nest.flow;
  const Term& term = flow[reduction];
  if (term.stage != Stage::Whole || std::ssize(flow.extents) > kMostAxesToSplit) return false;
  const std::vector<int> inside = flow.needed_by({reduction});
  const auto is_in_loop = [&](int inner) {
    return inner == reduction ||
           (flow[inner].is == Is::Reduce && flow.axes_of(inner) & axis_bit(term.axis));
  };
  // If its terms are split already, it has only a few totals left to combine.
  if (std::ranges::any_of(inside, [&](int inner) {
        return is_in_loop(inner) && flow[inner].stage == Stage::Finish;
      }))
    return false;
  const bool along_rows = std::ranges::any_of(
      inside, [&](int inner) { return is_in_loop(inner) && flow[inner].order == Order::Lanes; });
  const bool reused = along_rows && is_reused_row(nest, reduction);
  const double results = flow.volume(flow.axes_of(reduction));
  if (reused && results > 1) return false;
  if (splitting == Splitting::NotRows) return results == 1 || !along_rows;
  if (splitting != Splitting::BySize) return splitting == Splitting::Always;

  const double work = results * static_cast<double>(flow.extents[term.axis]) *
                      (1 + flow.cost_along(term.operands[0], axis_bit(term.axis)));
  return flow.extents[term.axis] > term.chunk &&
         results < (along_rows ? kEnoughRows : kEnoughColumns) &&
         work > (reused ? kWorthSplittingAReusedRow : kWorthSplitting);
}

// `first` and the reductions that can share its pass.
std::vector<int> siblings_of(const Nest& nest, int first) {
  const Dataflow& flow = nest.flow;
  std::vector<int> siblings;
  for (const int other : nest.reductions()) {
    const bool alike = flow[other].stage == Stage::Whole && flow[other].axis == flow[first].axis &&
                       flow[other].chunk == flow[first].chunk &&
                       flow.axes_of(other) == flow.axes_of(first);
    const auto depends = [&](int sibling) {
      return reads(flow, other, sibling) || reads(flow, sibling, other);
    };
    if (alike && !depends(first) && std::ranges::none_of(siblings, depends))
      siblings.push_back(other);
  }
  return siblings;
}

// A dense place in scratch for a value at each index of `axes`, `copies` times over.
struct Place {
  Linear first;
  int64_t count = 1;
};

Place reserve(const Dataflow& flow, Axes axes, DType dtype, int64_t copies, Scratch& scratch) {
  Place place{Linear::fixed(static_cast<int64_t>(scratch.bytes) / element_size(dtype))};
  for (int axis = kMaxAxes; axis-- > 0;)
    if (axes & axis_bit(axis))
      place.first.add(Linear::of(axis),
                      std::exchange(place.count, place.count * flow.extents[axis]));
  scratch.bytes += round_up(copies * place.count * element_size(dtype), 64);
  return place;
}

// A chunk is sized for cheap terms. If each is a reduction itself, as in the mean of a loss for
// each row, threads must share the terms.
bool has_heavy_terms(const Nest& nest, int reduction, Splitting splitting) {
  const Dataflow& flow = nest.flow;
  const Term& term = flow[reduction];
  if (term.stage != Stage::Whole || term.order != Order::Lanes || splitting == Splitting::Never)
    return false;
  const int operand = term.operands[0];
  const bool nested = std::ranges::any_of(flow.needed_by({operand}), [&](int inner) {
    return flow[inner].is == Is::Reduce && flow.axes_of(inner) & axis_bit(term.axis);
  });
  if (!nested || flow.volume(flow.axes_of(reduction)) >= kEnoughRows) return false;
  const double terms = flow.volume(flow.axes_of(operand));
  return splitting != Splitting::BySize ||
         (terms <= kMostTermsInScratch &&
          terms * flow.cost_along(operand, axis_bit(term.axis)) > kWorthSplitting);
}

Nest move_to_scratch(Nest& nest, int term, Scratch& scratch) {
  Dataflow& flow = nest.flow;
  const Linear place = reserve(flow, flow.axes_of(term), flow[term].dtype, 1, scratch).first;
  Nest earlier{flow, {{term, scratch.argument, place}}, flow.axes_of(term)};
  flow.edit(term) = {
      .is = Is::Load, .dtype = flow[term].dtype, .index = place, .argument = scratch.argument};
  return earlier;
}

Nest split(Nest& nest, const std::vector<int>& reductions, Scratch& scratch) {
  Dataflow& flow = nest.flow;
  const Term model = flow[reductions[0]];
  const int64_t chunks = ceil_div(flow.extents[model.axis], model.chunk);
  const int chunk_axis = flow.add_axis(chunks), finish_axis = flow.add_axis(chunks);
  const Axes kept = flow.axes_of(reductions[0]);

  std::vector<Output> outputs;
  for (const int reduction : reductions) {
    Term chunk = flow[reduction];
    chunk.stage = Stage::Chunk;
    chunk.index = Linear::of(chunk_axis, model.chunk);
    const auto [first, results] = reserve(flow, kept, chunk.dtype, chunks, scratch);
    outputs.push_back(
        {flow.add(chunk), scratch.argument, Linear(first).add(Linear::of(chunk_axis), results)});
    flow.set_node(outputs.back().term, flow.node_of(reduction));

    const int total = flow.add({.is = Is::Load,
                                .dtype = chunk.dtype,
                                .index = Linear(first).add(Linear::of(finish_axis), results),
                                .argument = scratch.argument});
    flow.edit(reduction) = {.is = Is::Reduce,
                            .dtype = chunk.dtype,
                            .operands = {total, -1, -1, -1},
                            .combine = chunk.combine,
                            .stage = Stage::Finish,
                            .axis = finish_axis};
  }
  return {flow, outputs, kept | axis_bit(chunk_axis), chunk_axis};
}

}  // namespace

std::vector<Nest> split_reductions(Nest& nest, Splitting splitting, Scratch& scratch) {
  std::vector<Nest> earlier;
  for (const int reduction : nest.reductions()) {
    if (has_heavy_terms(nest, reduction, splitting))
      earlier.push_back(move_to_scratch(nest, nest.flow[reduction].operands[0], scratch));
    if (!wants_splitting(nest, reduction, splitting)) continue;
    // There are none if it has left the nest already, under a reduction that was split.
    if (const std::vector<int> siblings = siblings_of(nest, reduction); !siblings.empty())
      earlier.push_back(split(nest, siblings, scratch));
  }
  return earlier;
}

void mark_short_rows(Nest& nest, Rows rows) {
  Dataflow& flow = nest.flow;
  for (const int reduction : nest.reductions()) {
    const Term& term = flow[reduction];
    const bool is_short =
        flow.extents[term.axis] <= kShortRow && flow.volume(flow.axes_of(reduction)) >= kEnoughRows;
    if (term.order == Order::Lanes && term.stage == Stage::Whole &&
        (rows == Rows::BySize ? is_short : rows == Rows::Short))
      flow.edit(reduction).chunk = 0;
  }
}

}  // namespace sinter::plan
