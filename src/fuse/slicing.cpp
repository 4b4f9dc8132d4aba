#include "fuse/slicing.hpp"

#include <map>

#include "loops/cost.hpp"
#include "support/tuning.hpp"

namespace sinter::fuse {
namespace {

using loops::Dataflow;
using loops::Linear;
using problem::Kind;
using problem::Role;
using problem::Size;
using Boxes = List<std::optional<Box>>;

// A kernel would sooner compute it again than load it.
bool is_cheap(const Shaped& problem, int node) {
  const Kind kind = problem.nodes[node].recipe.kind;
  double instructions = 0;
  for (const auto& [code, source] : problem.steps_of(node))
    if (code.arity > 0) instructions += loops::instructions_of(code);
  return (kind == Kind::Map || kind == Kind::Positions || kind == Kind::Concatenate) &&
         instructions <= tuning::kWorthKeeping;
}

// Where a box lies against a part of a concatenation, which runs from `begin` to `end`.
enum class Meeting : uint8_t { Never, Alike, Unevenly };

Meeting meeting_of(const Linear& start, Size length, Size begin, Size end, const Dataflow& loops) {
  const auto [lowest, highest] = loops.range_of(start);
  if (highest + length <= begin || lowest >= end) return Meeting::Never;
  return start.parts.empty() || (lowest >= begin && highest + length <= end) ? Meeting::Alike
                                                                             : Meeting::Unevenly;
}

Size start_of_part(const Shaped& problem, int node, int step) {
  Size start = 0;
  for (int i = 0; i < step; ++i)
    start += problem.read_of(node, i).layout->sizes[problem.nodes[node].recipe.dim];
  return start;
}

// `point` is linear in the view's dimensions.
Box box_in_base(const loops::Point& point, const Box& box) {
  Box base;
  for (const Linear& index : point) {
    Linear& start = base.start.emplace_back(Linear::fixed(index.constant));
    Size& size = base.sizes.emplace_back(1);
    for (const auto [dim, factor] : index.parts) {
      start.add(box.start[dim], factor);
      size += abs(factor) * (box.sizes[dim] - 1);
      if (factor < 0) start.constant += factor * (box.sizes[dim] - 1);
    }
  }
  return base;
}

// Returns false if the two do not move together.
bool widen(std::optional<Box>& box, const Box& other) {
  if (!box) return box = other, true;
  for (size_t d = 0; d < other.sizes.size(); ++d) {
    Linear& start = box->start[d];
    if (start.parts != other.start[d].parts) return false;
    const Size end = max(start.constant + box->sizes[d], other.start[d].constant + other.sizes[d]);
    start.constant = min(start.constant, other.start[d].constant);
    box->sizes[d] = end - start.constant;
  }
  return true;
}

class Slicer {
 public:
  Slicer(const Shaped& problem, const Usage& usage, int root, Cut cut, bool peels)
      : problem_(problem), usage_(usage), root_(root), cut_(cut), peels_(peels) {}

  bool meets_seams = false;  // which equal bands would meet in different ways

  std::optional<Slicing> run() {
    if (!add_series()) return std::nullopt;
    for (auto& [node, visit] : visits_) {
      if (!admits(node, visit)) {
        if (node == root_) return std::nullopt;
        continue;
      }
      products_ += problem_.notes[node].is_opaque;
      can_fail_ |= can_fail(problem_.nodes[node].recipe);
      for (int step = 0; step < problem_.nodes[node].step_count; ++step) follow(node, step, visit);
      slicing_.members.push_back({node, std::move(visit.boxes)});
    }
    std::ranges::reverse(slicing_.members);
    return std::move(slicing_);
  }

 private:
  struct Visit {
    Boxes boxes;
    int reads = 0;  // by members that are computed nowhere else
    bool is_lost = false;
  };

  bool add_series() {
    if (cut_.dim < 0) return add_series(0, 1, 0), true;
    const Size extent = problem_.nodes[root_].layout->sizes[cut_.dim];
    const Size count = (extent + cut_.length / 2) / cut_.length, last = (count - 1) * cut_.length;
    if (count < 2) return false;
    const int64_t peeled = peels_;
    if (!peels_ && extent - last == cut_.length) return add_series(0, count, cut_.length), true;
    if (peels_) add_series(0, 1, cut_.length);
    if (count > 1 + peeled) add_series(peeled * cut_.length, count - 1 - peeled, cut_.length);
    add_series(last, 1, extent - last);
    return true;
  }

  void add_series(Size first, Size count, Size length) {
    const Shape& layout = *problem_.nodes[root_].layout;
    Dataflow& loops = slicing_.series.emplace_back();
    Box box{loops::Point(layout.rank()), layout.sizes};
    for (const int64_t d : layout.outermost_first()) {
      if (d == cut_.dim) {
        box.start[d].constant = first;
        if (count > 1) box.start[d].add(Linear::of(loops.add_axis(count), length));
        box.sizes[d] = length;
      } else if (loops::has(cut_.singles, static_cast<int>(d))) {
        box.start[d] = Linear::of(loops.add_axis(std::exchange(box.sizes[d], 1)));
      }
    }
    visits_[root_].boxes.emplace_back(std::move(box));
  }

  bool is_shared(int node, const Visit& visit) const {
    return node != root_ && visit.reads < usage_.nodes[node].reads;
  }

  bool admits(int node, const Visit& visit) {
    const Shaped::Node& own = problem_.nodes[node];
    const Kind kind = own.recipe.kind;
    if (visit.is_lost || std::ssize(slicing_.members) == tuning::kMostPipelineNodes ||
        kind == Kind::Lookup || kind == Kind::Scatter || problem_.notes[node].cell >= 0 ||
        (kind == Kind::Procedure ? !suits_procedure(node, visit) : fault_sites(problem_, node) > 0))
      return false;
    if (kind == Kind::Concatenate && is_met_unevenly(node, visit)) {
      meets_seams = true;
      return false;
    }
    if (node == root_) return kind != Kind::Positions;
    if (own.role != Role::Inner) return false;
    if (can_be_repeated(node)) return true;
    if (kind == Kind::Positions || is_shared(node, visit)) return false;
    const bool is_product = problem_.notes[node].is_opaque;
    if (is_product && cut_.dim < 0 && products_ > 0) return false;
    return elements_computed(visit) <=
           (is_product ? 1 : tuning::kMostRepeatsInBands) * own.layout->numel.roughly();
  }

  // A band has whole cores. One procedure may fail, if no band has written the user's memory by
  // then, and if the bands meet all its cores: they go through its batch as they do through the
  // root.
  bool suits_procedure(int node, const Visit& visit) const {
    const Shaped::Node &own = problem_.nodes[node], &root = problem_.nodes[root_];
    const bool fails = can_fail(own.recipe);
    if (needs_lapack(own.recipe.procedure, problem_.read_of(node, 0).layout->sizes.back()) ||
        (fails && (can_fail_ || root.role == Role::Destination)))
      return false;
    for (size_t i = 0; i < visit.boxes.size(); ++i) {
      const std::optional<Box>& box = visit.boxes[i];
      const std::optional<Box>& all = (node == root_ ? visit.boxes : slicing_.members[0].boxes)[i];
      if (!box && fails) return false;
      for (size_t d = 0; box && d < own.layout->rank(); ++d) {
        if (box->start[d].parts.empty() && box->sizes[d] == own.layout->sizes[d]) continue;
        if (loops::has(own.recipe.dims, static_cast<int>(d))) return false;
        if (fails && !(d < root.layout->rank() && own.layout->sizes[d] == root.layout->sizes[d] &&
                       box->start[d] == all->start[d] && box->sizes[d] == all->sizes[d]))
          return false;
      }
    }
    return true;
  }

  // Computing it again would not compute a costly node again.
  bool can_be_repeated(int node) const {
    bool is_free = is_cheap(problem_, node) && !usage_.nodes[node].needs_memory &&
                   problem_.nodes[node].recipe.kind != Kind::Concatenate;
    problem_.for_each_read(node, [&](const Shaped::Read& read) {
      is_free &= read.node < 0 || !usage_.nodes[read.node].needs_memory;
    });
    return is_free;
  }

  double elements_computed(const Visit& visit) const {
    double elements = 0;
    for (size_t i = 0; i < visit.boxes.size(); ++i)
      if (const std::optional<Box>& box = visit.boxes[i])
        elements += box->volume() * bands_in(slicing_.series[i]);
    return elements;
  }

  bool is_met_unevenly(int node, const Visit& visit) const {
    const size_t dim = problem_.nodes[node].recipe.dim;
    for (size_t i = 0; i < visit.boxes.size(); ++i)
      for (int step = 0; step < problem_.nodes[node].step_count; ++step)
        if (const std::optional<Box>& box = visit.boxes[i];
            box && meeting_of(box->start[dim], box->sizes[dim], start_of_part(problem_, node, step),
                              start_of_part(problem_, node, step + 1),
                              slicing_.series[i]) == Meeting::Unevenly)
          return true;
    return false;
  }

  void follow(int node, int step, const Visit& visit) {
    if (problem_.steps_of(node)[step].code.op != detail::Op::leaf) return;
    const Shaped::Read& read = problem_.read_of(node, step);
    if (read.node < 0) return;
    const Shaped::Node& base = problem_.nodes[read.node];
    Visit& inner = visits_[read.node];
    inner.boxes.resize(visit.boxes.size());
    inner.reads += !is_shared(node, visit);
    const auto point = loops::locate_dims({read.layout, read.offset}, *base.layout).point;
    inner.is_lost |= !point || read.dtype != base.recipe.dtype;
    for (size_t i = 0; point && i < visit.boxes.size(); ++i) {
      const std::optional<Box>& box = visit.boxes[i];
      if (const auto viewed =
              box ? box_in_view(problem_, node, step, *box, slicing_.series[i]) : std::nullopt)
        inner.is_lost |= !widen(inner.boxes[i], box_in_base(*point, *viewed));
    }
  }

  const Shaped& problem_;
  const Usage& usage_;
  const int root_;
  const Cut cut_;
  const bool peels_;
  std::map<int, Visit, std::greater<>> visits_;
  int products_ = 0;
  bool can_fail_ = false;
  Slicing slicing_;
};

}  // namespace

double bands_in(const Dataflow& loops) {
  return loops.volume(loops::axis_bit(static_cast<int>(loops.extents.size())) - 1);
}

double Box::volume() const {
  double volume = 1;
  for (const Size size : sizes) volume *= size.roughly();
  return volume;
}

Usage::Usage(const Shaped& problem) : nodes(problem.size()) {
  List<uint8_t> is_under_windows(problem.size());
  for (int node = problem.size(); node-- > 0;) {
    const bool is_opaque = problem.notes[node].is_opaque;
    bool& needs_memory = nodes[node].needs_memory;
    needs_memory |= is_opaque || (is_under_windows[node] && !is_cheap(problem, node));
    problem.for_each_read(node, [&](const Shaped::Read& read) {
      if (read.node < 0) return;
      Of& inner = nodes[read.node];
      ++inner.reads;
      inner.is_factor |= is_opaque;
      inner.needs_memory |= is_opaque && problem.nodes[node].recipe.kind != Kind::Map;
      is_under_windows[read.node] |=
          !is_opaque && (read.layout->overlaps() || (is_under_windows[node] && !needs_memory));
    });
  }
}

const Slicing::Member* Slicing::find(int node) const {
  const auto found = std::ranges::lower_bound(members, node, {}, &Member::node);
  return found != members.end() && found->node == node ? &*found : nullptr;
}

std::optional<Slicing> slicing_of(const Shaped& problem, const Usage& usage, int root, Cut cut) {
  Slicer even(problem, usage, root, cut, false);
  std::optional<Slicing> slicing = even.run();
  return even.meets_seams ? Slicer(problem, usage, root, cut, true).run() : std::move(slicing);
}

std::optional<Box> box_in_view(const Shaped& problem, int node, int step, const Box& box,
                               const Dataflow& loops) {
  const problem::Recipe& recipe = problem.nodes[node].recipe;
  const Shape& view = *problem.read_of(node, step).layout;
  Box viewed{loops::Point(view.rank()), view.sizes};
  for (size_t d = 0, own = box.sizes.size() - view.rank(); d < view.rank(); ++d, ++own) {
    if (view.sizes[d] == 1 || loops::has(recipe.dims, static_cast<int>(d))) continue;
    viewed.start[d] = box.start[own];
    viewed.sizes[d] = box.sizes[own];
  }
  if (recipe.kind != Kind::Concatenate) return viewed;

  const size_t dim = recipe.dim;
  const Linear& start = box.start[dim];
  const Size begin = start_of_part(problem, node, step), end = begin + view.sizes[dim];
  if (meeting_of(start, box.sizes[dim], begin, end, loops) == Meeting::Never) return std::nullopt;
  const Size first = start.parts.empty() ? max(start.constant, begin) : start.constant;
  viewed.start[dim] = {start.parts, first - begin};
  viewed.sizes[dim] = min(start.constant + box.sizes[dim], end) - first;
  return viewed;
}

}  // namespace sinter::fuse
