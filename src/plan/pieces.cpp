#include "plan/pieces.hpp"

#include <algorithm>

#include "plan/lower.hpp"
#include "plan/reduction_order.hpp"
#include "plan/schedule.hpp"

namespace sinter::plan {
namespace {

using Is = Term::Is;

constexpr size_t kMaxPieces = 32, kMaxUnrolledSize = 768;
// In elements: from here on a kernel for one exact number of channels pays for its compilation.
constexpr double kWorthOwnKernel = 4096;
// Overlapping reads up to this much, as of a few shifted rows, are not worth a store.
constexpr double kHarmlessRepeats = 1.25;

Domain whole_domain(const Layout& layout) {
  Domain domain{{}, {Point(layout.rank())}};
  for (size_t d = 0; d < layout.rank(); ++d) {
    if (layout.sizes[d] == 1) continue;
    domain.points[0][d] = Linear::of(static_cast<int>(domain.extents.size()));
    domain.extents.push_back(layout.sizes[d]);
  }
  return domain;
}

Domain substituted(Domain domain, int axis, int64_t extent, const Linear& value) {
  domain.extents[axis] = extent;
  for (Point& point : domain.points)
    for (Linear& index : point) {
      index.replace(axis, value);
      if (extent == 1) index.replace(axis, {});
    }
  return domain;
}

// Splits an axis so that a quotient becomes its outer half, or else has the quotient's node stored.
std::optional<Domain> without_quotient(const Nest& nest, const Domain& domain) {
  const std::vector<int> terms = nest.terms();
  const auto found =
      std::ranges::find(terms, Is::Quotient, [&](int term) { return nest.flow[term].is; });
  if (found == terms.end()) return std::nullopt;
  const Term& quotient = nest.flow[*found];
  const Axes splittable = nest.parallel & ~bound_axes(nest);
  for (const auto [axis, factor] : quotient.index.parts) {
    if (axis >= kMaxAxes || !(splittable & axis_bit(axis)) || quotient.bound % factor != 0)
      continue;
    const int64_t inner = quotient.bound / std::abs(factor), extent = domain.extents[axis];
    if (extent <= inner || extent % inner != 0 || domain.extents.size() > kMaxAxes / 2) continue;
    Domain wider = domain;
    wider.extents.push_back(inner);
    const int inner_axis = static_cast<int>(domain.extents.size());
    return substituted(wider, axis, extent / inner,
                       Linear::of(axis, inner).add(Linear::of(inner_axis)));
  }
  throw MustStore{nest.flow.node_of(*found), Reason::NotAffine};
}

// A short axis along which some memory is contiguous would make a poor vector loop.
std::optional<Domain> with_channels_unrolled(const Nest& original, const Domain& domain,
                                             Form form) {
  Nest nest = original;
  merge_axes(nest);
  const std::vector<int> terms = nest.terms();
  Axes all = nest.parallel, contiguous = 0, with_gaps = 0;
  // Only interleaved memory gains: a batch of two rows shares the kernel of any other batch.
  const auto note = [&](const Linear& index) {
    if (index.parts.size() < 2) return;
    const bool is_packed = std::ranges::any_of(index.parts, [](const Linear::Part& part) {
      return part.factor > 1 && part.factor <= kernel::kMaxFixedStride;
    });
    for (const auto [axis, factor] : index.parts)
      if (axis < kMaxAxes && std::abs(factor) == 1) {
        contiguous |= axis_bit(axis);
        if (!is_packed) with_gaps |= axis_bit(axis);
      }
  };
  bool has_unrolled_reduction = false;
  for (const int term : terms) {
    all |= nest.flow.axes_of(term);
    has_unrolled_reduction |= nest.flow[term].is == Is::Pair;
    if (nest.flow[term].is == Is::Load) note(nest.flow[term].index);
  }
  for (const Output& output : nest.outputs) note(output.index);

  const bool is_large_map =
      !form.basic && !bound_axes(nest) && nest.flow.volume(all) >= kWorthOwnKernel;
  std::optional<Domain> result;
  for_each_axis(nest.parallel & ~bound_axes(nest), [&](int axis) {
    const int64_t extent = nest.flow.extents[axis];
    if (!(contiguous & axis_bit(axis)) && !(form.unrolls_planes && extent <= kMaxUnrolledChannels))
      return;
    const bool unrolls_more =
        has_unrolled_reduction || (is_large_map && !(with_gaps & axis_bit(axis)));
    const bool is_short = extent == domain.extents[axis] &&
                          extent <= (unrolls_more ? kMaxUnrolledTerms : kMaxUnrolledChannels);
    if (!is_short || nest.flow.volume(all & ~axis_bit(axis)) < kVectorWorthy ||
        extent * std::ssize(domain.points) > kVectorWorthy ||
        extent * terms.size() > kMaxUnrolledSize)
      return;
    result = Domain{};
    for (int64_t i = 0; i < extent; ++i) {
      const Domain one = substituted(domain, axis, 1, Linear::fixed(i));
      result->extents = one.extents;
      result->points.insert(result->points.end(), one.points.begin(), one.points.end());
    }
  });
  return result;
}

// A piece computes only its own part, where a predicate would have it compute them all.
std::vector<Domain> cut_at_seams(const Lowered& lowered, const Domain& domain, size_t room) {
  Axes cuttable = lowered.nest.parallel & ~bound_axes(lowered.nest);
  for (const int reduction : lowered.nest.reductions())
    cuttable &= lowered.nest.flow.axes_of(reduction);
  for (const auto& [axis, seams] : lowered.seams) {
    if (!(cuttable & axis_bit(axis)) || seams.empty() || seams.size() > room) continue;
    std::vector<Domain> pieces;
    for (size_t i = 0; i <= seams.size(); ++i) {
      const int64_t begin = i ? seams[i - 1] : 0,
                    end = i < seams.size() ? seams[i] : domain.extents[axis];
      pieces.push_back(
          substituted(domain, axis, end - begin, Linear::of(axis).add(Linear::fixed(begin))));
    }
    return pieces;
  }
  return {};
}

}  // namespace

Pieces lower_in_pieces(Group& group) {
  Pieces result{{}, std::vector<double>(group.problem.nodes.size())};
  std::vector<Domain> open = {whole_domain(*group.problem.nodes[group.members[0]].layout)};
  while (!open.empty()) {
    const Domain domain = std::move(open.back());
    open.pop_back();
    Lowered lowered = lower(group, domain);
    const size_t room = kMaxPieces - 1 - result.nests.size() - open.size();
    if (auto split = without_quotient(lowered.nest, domain)) {
      open.push_back(*split);
    } else if (auto unrolled = with_channels_unrolled(lowered.nest, domain, group.form)) {
      open.push_back(*unrolled);
    } else if (const auto pieces = cut_at_seams(lowered, domain, room); !pieces.empty()) {
      open.insert(open.end(), pieces.rbegin(), pieces.rend());
    } else {
      std::ranges::transform(result.repeats, lowered.repeats, result.repeats.begin(), std::plus{});
      result.nests.push_back(std::move(lowered.nest));
    }
  }
  for (int node = static_cast<int>(result.repeats.size()); node-- > 0;)
    if (const double repeats = result.repeats[node]; repeats > kHarmlessRepeats &&
                                                     !group.problem.nodes[node].oversized &&
                                                     group.is_worth_storing(node, repeats))
      throw MustStore{node, Reason::SeveralOffsets};
  return result;
}

}  // namespace sinter::plan
