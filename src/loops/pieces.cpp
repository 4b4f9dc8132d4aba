#include "loops/pieces.hpp"

#include <optional>
#include <ranges>

#include "loops/merge.hpp"
#include "loops/substitute.hpp"
#include "loops/windows.hpp"
#include "support/tuning.hpp"

namespace sinter::loops {
namespace {

using Is = Term::Is;

struct Piece {
  Nest nest;
  int64_t copies = 1;  // of the body, by unrolling
};

// The axes along which some memory is contiguous, in an access that has other axes too.
struct Interleaving {
  Axes contiguous = 0, with_gaps = 0;
  Axes strided = 0;  // in some other memory

  void note(const Linear& index) {
    if (index.parts.size() < 2) return;
    const bool is_packed = std::ranges::any_of(index.parts, [](const Linear::Part& part) {
      return part.factor > 1 && part.factor <= kernel::kMaxFixedStride;
    });
    for (const auto [axis, factor] : index.parts) {
      if (axis >= kMaxAxes) continue;
      if (abs(factor) != 1) {
        strided |= axis_bit(axis);
        continue;
      }
      contiguous |= axis_bit(axis);
      if (!is_packed) with_gaps |= axis_bit(axis);
    }
  }
};

// The parallel axes that may count channels.
Axes short_axes(const Nest& nest) {
  Axes found = 0;
  for_each_axis(nest.parallel, [&](int axis) {
    if (nest.flow.extents[axis] <= tuning::kMostChannels) found |= axis_bit(axis);
  });
  return found;
}

// One of the merged axes. Only interleaved memory gains: a batch of two rows shares the kernel of
// any other batch.
std::optional<int> channel_axis(const Piece& piece) {
  if (!short_axes(piece.nest)) return std::nullopt;
  Nest nest = piece.nest;
  merge_axes(nest);
  const Dataflow& flow = nest.flow;
  const List<int> terms = nest.terms();
  const Axes bound = nest.bound_axes(), all = nest.parallel | bound;
  Interleaving memory;
  bool has_unrolled_reduction = false, has_lookup = false;
  int64_t widest = 1;
  for (const int term : terms) {
    has_unrolled_reduction |= flow[term].is == Is::Pair;
    has_lookup |= flow[term].is == Is::Checked;
    if (flow[term].is != Is::Load) continue;
    memory.note(flow[term].index);
    widest = std::max(widest, element_size(flow[term].dtype));
  }
  for (const Output& output : nest.outputs) memory.note(output.index);

  const bool is_large_map = !bound && flow.volume(all) >= tuning::kWorthOwnKernel;
  std::optional<int> found;
  for_each_axis(nest.parallel & ~bound & memory.contiguous, [&](int axis) {
    const Size extent = flow.extents[axis];
    // Wide channels that are read in place fill a vector well enough by themselves.
    const bool wastes_lanes = has_lookup || has(memory.strided, axis) ||
                              extent * widest <= static_cast<int64_t>(tuning::kVectorBytes);
    const bool gains_more =
        has_unrolled_reduction || (is_large_map && !has(memory.with_gaps, axis) && wastes_lanes);
    if (extent <= (gains_more ? tuning::kMostChannels : tuning::kFewChannels) &&
        flow.volume(all & ~axis_bit(axis)) >= tuning::kLanes &&
        extent * piece.copies <= tuning::kMostCopies &&
        (extent * std::ssize(terms)).roughly() <= tuning::kMostUnrolledTerms)
      found = axis;
  });
  return found;
}

// Where a concatenation changes parts along an axis.
struct Seams {
  int axis = -1;
  List<Size> at;
};

bool is_padding(const Dataflow& flow, int part) {
  return flow.axes_of(part) == 0 && std::ranges::none_of(flow.needed_by({part}), [&](int term) {
           return flow[term].is == Is::Load;
         });
}

// None for one part with padding: a guard on its loads costs less than loops over thin borders.
Seams seams_of(const Dataflow& flow, int select) {
  Seams seams;
  int parts = 0;
  for (; flow[select].is == Is::Select; select = flow[select].operands[2]) {
    const Linear& index = flow[flow[select].operands[0]].index;
    if (index.parts.size() != 1) break;
    const auto [axis, factor] = index.parts[0];
    if (axis >= kMaxAxes || abs(factor) != 1 || (seams.axis >= 0 && axis != seams.axis)) break;
    seams.axis = axis;
    const Size at = factor > 0 ? -index.constant : index.constant + 1;
    if (at > 0 && at < flow.extents[axis]) seams.at.push_back(at);
    parts += !is_padding(flow, flow[select].operands[1]);
  }
  if (parts + !is_padding(flow, select) < 2) return {};
  std::ranges::sort(seams.at);
  seams.at.erase(std::unique(seams.at.begin(), seams.at.end()), seams.at.end());
  return seams;
}

// Each piece that needs one of these computes all of it.
size_t count_reductions_outside(const Nest& nest, int axis) {
  return std::ranges::count_if(nest.reductions(),
                               [&](int term) { return !has(nest.flow[term].scope, axis); });
}

std::vector<Nest> cut(const Nest& nest, const Seams& seams) {
  std::vector<Nest> pieces;
  size_t reductions = 0;
  for (size_t i = 0; i <= seams.at.size(); ++i) {
    pieces.push_back(narrowed(nest, seams.axis, i ? seams.at[i - 1] : 0,
                              i < seams.at.size() ? seams.at[i] : nest.flow.extents[seams.axis]));
    reductions += count_reductions_outside(pieces.back(), seams.axis);
  }
  if (reductions > count_reductions_outside(nest, seams.axis)) pieces.clear();
  return pieces;
}

Axes cuttable_axes(const Nest& nest) {
  Axes cuttable = nest.parallel & ~nest.bound_axes();
  for (const Output& output : nest.outputs) cuttable &= nest.axes_of(output);
  return cuttable;
}

// A piece computes only its own part, where a guard would have it compute them all.
std::vector<Nest> cut_at_seams(const Nest& nest, Axes spared, size_t room) {
  List<int> selects = nest.terms();
  std::erase_if(selects, [&](int term) { return nest.flow[term].is != Is::Select; });
  if (selects.empty()) return {};
  Axes cuttable = cuttable_axes(nest) & ~spared;
  for (const int select : std::views::reverse(selects)) {
    const Seams seams = seams_of(nest.flow, select);
    if (seams.at.empty() || !has(cuttable, seams.axis) || seams.at.size() > room) continue;
    if (std::vector<Nest> pieces = cut(nest, seams); !pieces.empty()) return pieces;
    cuttable &= ~axis_bit(seams.axis);
  }
  return {};
}

// Leaves the interior in `nest`, and returns the borders.
std::vector<Nest> peel(Nest& nest) {
  std::vector<Nest> borders;
  for (const auto& [axis, begin, end] : interior_of(nest)) {
    Seams seams{axis, {}};
    if (begin > 0) seams.at.push_back(begin);
    if (end < nest.flow.extents[axis]) seams.at.push_back(end);
    std::vector<Nest> parts =
        has(cuttable_axes(nest), axis) ? cut(nest, seams) : std::vector<Nest>();
    for (size_t i = 0; i < parts.size(); ++i)
      (i == (begin > 0) ? nest : borders.emplace_back()) = std::move(parts[i]);
  }
  return borders;
}

Piece unroll(const Piece& piece, int axis) {
  const int64_t copies =
      has(piece.nest.parallel, axis) ? piece.nest.flow.extents[axis].exactly() : 1;
  return {unrolled(piece.nest, axis), piece.copies * copies};
}

}  // namespace

std::vector<Nest> pieces_of(const Nest& nest, Axes to_unroll) {
  std::vector<Nest> done;
  std::vector<Piece> open(1);
  open[0].nest = simplified(nest);
  for_each_axis(to_unroll, [&](int axis) { open[0] = unroll(open[0], axis); });
  // Each term of a window meets a seam at another index, so cutting there would leave slivers.
  Axes sliding = 0;
  while (const std::optional<int> axis = window_to_unroll(open[0].nest)) {
    sliding |= axes_across_seams(open[0].nest, *axis);
    open[0] = unroll(open[0], *axis);
  }
  for (Nest& border : peel(open[0].nest)) open.push_back({std::move(border), open[0].copies});
  while (!open.empty()) {
    Piece piece = std::move(open.back());
    open.pop_back();
    // Long axes are cut first, since the channels of a part may then merge with them.
    const std::optional<int> channels = channel_axis(piece);
    std::vector<Nest> parts =
        cut_at_seams(piece.nest, sliding | (channels ? short_axes(piece.nest) : 0),
                     tuning::kMostPieces - 1 - done.size() - open.size());
    if (parts.empty() && channels) {
      merge_axes(piece.nest);
      open.push_back(unroll(piece, *channels));
    } else if (parts.empty()) {
      done.push_back(std::move(piece.nest));
    }
    for (Nest& part : std::views::reverse(parts)) open.push_back({std::move(part), piece.copies});
  }
  return done;
}

}  // namespace sinter::loops
