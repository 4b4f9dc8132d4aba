#include "fuse/cutting.hpp"

#include <bit>
#include <cmath>

#include "fuse/procedures.hpp"
#include "fuse/products.hpp"
#include "support/tuning.hpp"

namespace sinter::fuse {
namespace {

// Writing `bytes` and reading them back, if `held` are stored meanwhile.
double storing_time(double bytes, double held) {
  return 2 * bytes * tuning::kByteTimeOfADoubling *
         std::log2(std::max(held / tuning::kBandBytes, 1.0));
}

int64_t in_whole_tiles(double length) {
  const auto wanted = static_cast<int64_t>(std::max(length, 1.0));
  return wanted >= tuning::kBandGrain
             ? wanted / tuning::kBandGrain * tuning::kBandGrain
             : static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(wanted)));
}

double stretches_in(const Shape& layout, const Box& box) {
  double stretches = 1;
  bool is_cut = false;
  for (const int64_t d : layout.innermost_first) {
    if (is_cut && layout.strides[d] != 0) stretches *= box.sizes[d].roughly();
    is_cut |= box.sizes[d] != layout.sizes[d];
  }
  return stretches;
}

class Cutter {
 public:
  Cutter(const Shaped& problem, const Usage& usage, int root)
      : problem_(problem), usage_(usage), root_(root), layout_(*problem.nodes[root].layout) {}

  // Outer dimensions are taken one index at a time, until a band of the next one is small enough.
  std::optional<Cut> run() && {
    const IntList dims = layout_.outermost_first();
    uint64_t singles = 0;
    for (size_t outer = 0; outer < dims.size(); singles |= uint64_t{1} << dims[outer++]) {
      const bool is_enough = try_lengths({singles, static_cast<int>(dims[outer])});
      for (size_t i = outer + 1; i < dims.size(); ++i)
        try_lengths({singles, static_cast<int>(dims[i])});
      if (is_enough) break;
    }
    return best_;
  }

 private:
  double bytes_of(int node, double elements) const {
    return elements * static_cast<double>(element_size(problem_.nodes[node].recipe.dtype));
  }
  double bytes_of(int node) const {
    return bytes_of(node, problem_.nodes[node].layout->numel.roughly());
  }
  bool is_spared(int node) const { return node != root_ && usage_.nodes[node].needs_memory; }

  double opaque_time(int node, const problem::Sizes& sizes) const {
    const bool is_procedure = problem_.nodes[node].recipe.kind == problem::Kind::Procedure;
    return (is_procedure ? procedure_time : product_time)(problem_, node, sizes);
  }

  // Returns whether a band can be made to fit the cache.
  bool try_lengths(Cut cut) {
    const double extent = layout_.sizes[cut.dim].roughly();
    cut.length = in_whole_tiles(extent / 2);
    const double held = consider(cut);
    if (held == 0) return false;
    const double fitting = tuning::kBandBytes / held * static_cast<double>(cut.length);
    for (double length = fitting; length < extent / 2; length *= 3)
      if (const int64_t own = in_whole_tiles(length); std::exchange(cut.length, own) != own)
        consider(cut);
    return fitting >= 1;
  }

  // Returns the bytes that a band holds.
  double consider(Cut cut) {
    const std::optional<Slicing> slicing = slicing_of(problem_, usage_, root_, cut);
    if (!slicing) return 0;
    double gain = 0, held = 0;
    for (const Slicing::Member& member : slicing->members) {
      const int node = member.node;
      if (is_spared(node)) gain += storing_time(bytes_of(node), bytes_of(node));
      if (problem_.notes[node].is_opaque)
        gain += opaque_time(node, problem_.nodes[node].layout->sizes);
    }
    for (size_t i = 0; gain > 0 && i < slicing->series.size(); ++i) {
      const BandCost band = cost_of_band(*slicing, i);
      gain -= bands_in(slicing->series[i]) * band.time;
      held = std::max(held, band.bytes);
    }
    if (!usage_.is_stored(problem_, root_)) gain -= storing_time(bytes_of(root_), bytes_of(root_));
    if (gain > best_gain_ && held > 0) {
      best_gain_ = gain;
      best_ = cut;
    }
    return held;
  }

  struct BandCost {
    double bytes = 0, time = tuning::kKernelTime;
  };

  BandCost cost_of_band(const Slicing& slicing, size_t series) const {
    BandCost band;
    double all_bytes = 0;
    for (const auto& [node, boxes] : slicing.members) {
      const std::optional<Box>& box = boxes[series];
      if (!box) continue;
      if (problem_.notes[node].is_opaque) band.time += opaque_time(node, box->sizes);
      if (!is_spared(node)) continue;
      band.bytes = std::max(band.bytes, bytes_of(node, box->volume()));
      all_bytes += bytes_of(node, box->volume());
      band.time += tuning::kKernelTime;
    }
    band.time +=
        storing_time(all_bytes, band.bytes) + tuning::kStretchTime * stretches_of(slicing, series);
    return band;
  }

  // The runs of memory that a band writes of the root, and reads of what is stored whole.
  double stretches_of(const Slicing& slicing, size_t series) const {
    double stretches = stretches_in(layout_, slicing.members.back().boxes[series].value());
    for (const auto& [node, boxes] : slicing.members)
      for (int step = 0; step < problem_.nodes[node].step_count; ++step) {
        const std::optional<Box>& box = boxes[series];
        if (!box || problem_.steps_of(node)[step].code.op != detail::Op::leaf) continue;
        const Shaped::Read& read = problem_.read_of(node, step);
        if (slicing.find(read.node) || read.layout->overlaps()) continue;
        if (const auto viewed = box_in_view(problem_, node, step, *box, slicing.series[series]))
          stretches += stretches_in(*read.layout, *viewed);
      }
    return stretches;
  }

  const Shaped& problem_;
  const Usage& usage_;
  const int root_;
  const Shape& layout_;
  std::optional<Cut> best_;
  double best_gain_ = tuning::kLeastGainOfBands;
};

}  // namespace

std::optional<Cut> best_cut(const Shaped& problem, const Usage& usage, int root) {
  const problem::Untraced untraced;
  return Cutter(problem, usage, root).run();
}

}  // namespace sinter::fuse
