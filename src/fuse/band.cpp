#include "fuse/band.hpp"

namespace sinter::fuse {
namespace {

using detail::Op;
using loops::Linear;
using problem::Kind;
using problem::Size;
using problem::Sizes;

Linear scaled(const Linear& offset, int64_t factor) { return Linear().add(offset, factor); }

// Dense, with the dimensions in the order that they have in `whole`.
Shape dense_like(const Shape& whole, const Sizes& sizes) {
  Sizes strides(sizes.size(), 1);
  Size stride = 1;
  for (const int64_t d : whole.innermost_first)
    strides[d] = std::exchange(stride, stride * sizes[d]);
  return {sizes, std::move(strides)};
}

// In row-major order, for a box of whole matrices.
Linear cores_before(const Box& box, const Shape& whole) {
  Linear count;
  for (size_t d = 0; d + 2 < whole.rank(); ++d)
    count = Linear(box.start[d]).add(count, whole.sizes[d]);
  return count;
}

class BandMaker {
 public:
  BandMaker(const Shaped& whole, const Slicing& slicing, size_t series)
      : whole_(whole),
        slicing_(slicing),
        series_(series),
        loops_(slicing.series[series]),
        band_{std::make_unique<Shaped>(), loops_.extents, {}, {}},
        own_(*band_.problem) {}

  std::optional<Band> run() && {
    for (const auto& [node, boxes] : slicing_.members)
      if (const std::optional<Box>& box = boxes[series_]) add_node(node, *box);
    const int root = slicing_.root();
    band_.arguments.push_back(
        {own_.argument_of(own_.size() - 1), whole_.argument_of(root),
         scaled(root_start(), element_size(whole_.nodes[root].recipe.dtype))});
    return misreads_ ? std::nullopt : std::optional(std::move(band_));
  }

 private:
  const Box& box_of(int node) const { return slicing_.find(node)->boxes[series_].value(); }
  Linear root_start() const {
    return offset_of(box_of(slicing_.root()).start, *whole_.nodes[slicing_.root()].layout);
  }
  int own_node(int node) const {
    return static_cast<int>(std::ranges::lower_bound(band_.nodes, node) - band_.nodes.begin());
  }

  void add_node(int node, const Box& box) {
    const Shaped::Node& original = whole_.nodes[node];
    const auto first_step = static_cast<int32_t>(own_.steps.size());
    for (int step = 0; step < original.step_count; ++step) add_step(node, step, box);
    const bool is_root = node == slicing_.root();
    const Shape* layout = original.recipe.kind == Kind::Positions ? original.layout
                          : is_root ? own_.hold({box.sizes, original.layout->strides})
                                    : own_.hold(dense_like(*original.layout, box.sizes));
    own_.nodes.push_back({original.recipe, layout, first_step,
                          static_cast<int16_t>(std::ssize(own_.steps) - first_step),
                          is_root ? problem::Role::Destination : problem::Role::Inner});
    own_.notes.push_back(whole_.notes[node]);
    if (original.recipe.kind == Kind::Reduce)
      own_.notes.back().whole = whole_.read_of(node, 0).layout;
    if (can_fail(original.recipe)) {
      own_.notes.back().whole = original.layout;
      own_.notes.back().cores_before =
          static_cast<int16_t>(argument_for(0, cores_before(box, *original.layout)));
    }
    band_.nodes.push_back(node);
  }

  void add_step(int node, int index, const Box& box) {
    problem::BareStep step = whole_.steps_of(node)[index];
    if (step.code.op == Op::number) {
      const auto first = static_cast<int>(step.source);
      step.source = argument_for(first, {});
      if (is_complex(step.code.dtype)) argument_for(first + 1, {});
    } else if (step.code.op == Op::leaf) {
      const std::optional<Box> viewed = box_in_view(whole_, node, index, box, loops_);
      if (!viewed) return;
      step.source = index_of(read_for(whole_.reads[step.source], *viewed));
    }
    own_.steps.push_back(step);
  }

  int argument_for(int whole, Linear offset) {
    for (const Band::Argument& argument : band_.arguments)
      if (argument.whole == whole && argument.offset == offset) return argument.own;
    band_.arguments.push_back({static_cast<int>(own_.input_arguments++), whole, std::move(offset)});
    return band_.arguments.back().own;
  }

  int64_t index_of(const Shaped::Read& read) {
    const auto found = std::ranges::find_if(own_.reads, [&](const Shaped::Read& other) {
      return other.node == read.node && other.argument == read.argument &&
             other.dtype == read.dtype && other.offset == read.offset &&
             other.layout->sizes == read.layout->sizes &&
             other.layout->strides == read.layout->strides;
    });
    if (found != own_.reads.end()) return found - own_.reads.begin();
    own_.reads.push_back(read);
    return std::ssize(own_.reads) - 1;
  }

  Shaped::Read read_for(const Shaped::Read& read, const Box& viewed) {
    const bool is_member = slicing_.find(read.node) != nullptr;
    if (is_member && whole_.nodes[read.node].recipe.kind != Kind::Positions)
      return read_of_member(read, viewed);
    const Shape* layout = own_.hold({viewed.sizes, read.layout->strides});
    Linear start = offset_of(viewed.start, *read.layout, read.offset);
    if (is_member) {
      const Size offset = std::exchange(start.constant, 0);
      const int moved = start.parts.empty() ? 0 : argument_for(0, std::move(start));
      return {layout, offset, own_node(read.node), static_cast<int16_t>(moved), read.dtype, -1};
    }
    const bool is_written =
        read.destination >= 0 && whole_.nodes[slicing_.root()].role == problem::Role::Destination;
    misreads_ |= is_written && !is_in_place(read, *layout, start);
    const int argument =
        argument_for(whole_.argument_of(read), scaled(start, element_size(read.dtype)));
    return {layout, 0, -1, static_cast<int16_t>(argument), read.dtype, int8_t(is_written ? 0 : -1)};
  }

  // Within one band, the band's own plan sees to it.
  bool is_in_place(const Shaped::Read& read, const Shape& layout, const Linear& start) const {
    const Shaped::Node& root = whole_.nodes[slicing_.root()];
    const Sizes& written = box_of(slicing_.root()).sizes;
    return start == root_start() && (written == root.layout->sizes ||
                                     (read.dtype == root.recipe.dtype && layout.sizes == written &&
                                      layout.strides == root.layout->strides));
  }

  Shaped::Read read_of_member(const Shaped::Read& read, const Box& viewed) {
    const int node = own_node(read.node);
    const Box& box = box_of(read.node);
    loops::Point point =
        loops::locate_dims({read.layout, read.offset}, *whole_.nodes[read.node].layout)
            .point.value();
    for (size_t d = 0; d < point.size(); ++d) {
      point[d].constant -= box.start[d].constant;
      for (const auto [dim, factor] : point[d].parts)
        point[d].constant += factor * viewed.start[dim].constant;
    }
    const Linear offset = loops::offset_of(point, *own_.nodes[node].layout);
    return {own_.hold(shape_of(offset, viewed.sizes)), offset.constant, node, 0, read.dtype, -1};
  }

  const Shaped& whole_;
  const Slicing& slicing_;
  const size_t series_;
  const loops::Dataflow& loops_;
  Band band_;
  Shaped& own_;
  bool misreads_ = false;
};

}  // namespace

std::optional<Band> band_of(const Shaped& problem, const Slicing& slicing, size_t series) {
  return BandMaker(problem, slicing, series).run();
}

}  // namespace sinter::fuse
