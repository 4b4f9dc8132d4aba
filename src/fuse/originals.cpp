#include "fuse/originals.hpp"

#include "interpreter/products.hpp"
#include "loops/index_maps.hpp"

namespace sinter::fuse {
namespace {

using detail::Op;
using problem::Shape;
using problem::Shaped;
using problem::Size;

// The read whose values the Map merely holds, in a dtype that the tiles can load as `sums`.
const Shaped::Read* original_of(const Shaped& problem, const Shaped::Read& view, DType sums) {
  if (view.node < 0 || problem.notes[view.node].cell >= 0) return nullptr;
  const Shaped::Node& own = problem.nodes[view.node];
  const auto steps = problem.steps_of(view.node);
  if (own.recipe.kind != problem::Kind::Map || own.role != problem::Role::Inner ||
      own.recipe.dtype != view.dtype || steps[0].code.op != Op::leaf)
    return nullptr;
  const Shaped::Read& read = problem.read_of(view.node, 0);
  const auto is_exact = [&](DType dtype) {
    return dtype == read.dtype || dtype == sums ||
           (element_size(read.dtype) == 1 && is_floating_point(dtype));
  };
  const auto converts = [&](const problem::BareStep& step) {
    return step.code.op == Op::convert && is_exact(step.code.dtype);
  };
  return std::ranges::all_of(steps.subspan(1), converts) && is_exact(own.recipe.dtype) &&
                 interpreter::product_loops(sums, read.dtype)
             ? &read
             : nullptr;
}

// A contraction that may yet be dropped.
class Trial {
 public:
  Trial(Shaped& problem, int node)
      : problem_(problem),
        node_(problem.nodes[node]),
        factors_{problem.read_of(node, 0), problem.read_of(node, 1)} {}

  /// Returns false if that is not possible or gains nothing.
  bool read_past(int step) {
    Shaped::Read& view = factors_[step];
    const Shaped::Read* original = original_of(problem_, view, node_.recipe.dtype);
    if (!original) return false;
    const Shape &base = *problem_.nodes[view.node].layout, &source = *original->layout;
    Shaped::Read direct = *original;
    if (source.sizes == base.sizes && source.strides == base.strides) {
      direct.layout = view.layout;
      direct.offset += view.offset;
    } else if (const std::optional<loops::Point> point = locate(view, base, source.overlaps())) {
      const loops::Linear offset =
          offset_of(broadcast_point(*point, source), source, direct.offset);
      direct.layout = problem_.hold(loops::shape_of(offset, view.layout->sizes));
      direct.offset = offset.constant;
    } else {
      return false;
    }
    if (!lies_as_well(*direct.layout, *view.layout)) return false;
    view = direct;
    return true;
  }

  void commit(int node) const {
    problem_.nodes[node] = node_;
    for (const int step : {0, 1}) {
      problem_.steps[node_.first_step + step].source = std::ssize(problem_.reads);
      problem_.reads.push_back(factors_[step]);
    }
  }

 private:
  bool is_summed(size_t dim) const { return loops::has(node_.recipe.dims, static_cast<int>(dim)); }

  // Bands cannot follow the result's readers into a split dimension. That is worth it only to spare
  // a copy of windows.
  std::optional<loops::Point> locate(const Shaped::Read& view, const Shape& base, bool of_windows) {
    for (;;) {
      const auto [point, remedies] = loops::locate_dims({view.layout, view.offset}, base);
      const auto remedy = std::ranges::find_if(
          remedies, [&](const loops::AxisSplit& s) { return of_windows || is_summed(s.axis); });
      if (point || remedy == remedies.end() || view.layout->rank() >= loops::kMaxAxes / 2)
        return point;
      split(remedy->axis, remedy->inner);
    }
  }

  void split(int dim, Size inner) {
    for (const Shape** shape : {&node_.layout, &factors_[0].layout, &factors_[1].layout}) {
      problem::Sizes sizes = (*shape)->sizes, strides = (*shape)->strides;
      const Size own = sizes[dim] == 1 ? 1 : inner;
      const Size outer = std::exchange(sizes[dim], own) / own;
      sizes.insert(sizes.begin() + dim, outer);
      strides.insert(strides.begin() + dim, strides[dim] * own);
      *shape = problem_.hold({std::move(sizes), std::move(strides)});
    }
    uint64_t& dims = node_.recipe.dims;
    dims = (dims & (loops::axis_bit(dim + 1) - 1)) | (dims >> dim << (dim + 1));
  }

  // A copy may be what makes the factor contiguous, which tiles want and dealt terms need.
  bool lies_as_well(const Shape& original, const Shape& view) const {
    for (size_t d = 0; d < view.rank(); ++d)
      if (node_.recipe.order == problem::ProductOrder::Dealt && is_summed(d) &&
          original.stride_along(d) != view.stride_along(d))
        return false;
    return original.innermost_first.empty() || original.strides[original.innermost_first[0]] == 1;
  }

  Shaped& problem_;
  Shaped::Node node_;
  std::array<Shaped::Read, 2> factors_;
};

}  // namespace

void read_originals(Shaped& problem, int node) {
  for (const int step : {0, 1})
    for (Trial trial(problem, node); trial.read_past(step);) trial.commit(node);
}

}  // namespace sinter::fuse
