#include "fuse/inline.hpp"

#include "fuse/loader.hpp"
#include "fuse/reduce.hpp"
#include "support/check.hpp"

namespace sinter::fuse {
namespace {

using detail::Op;
using loops::Linear;
using loops::Term;
using problem::Kind;
using Is = Term::Is;

class Inliner {
 public:
  Inliner(const Shaped& problem, int node, const Estimate& estimate, const Copy& copy, Draft& draft)
      : problem_(problem),
        node_(node),
        recipe_(problem.nodes[node].recipe),
        estimate_(estimate),
        copy_(copy),
        draft_(draft),
        flow_(draft.flow()),
        loader_(problem, draft) {}

  int run() {
    int value = loader_.converted(compute(), recipe_.dtype);
    if (estimate_.loops && !estimate_.has_own_loops() && !draft_.is_ordered &&
        draft_.nesting.is_level(copy_.axes))
      value = anchored(value);
    loader_.replace(copy_, value);
    return value;
  }

  // Here the copy is one of the scatter's values.
  loops::Output update() {
    const Shaped::Node& own = problem_.nodes[node_];
    List<int> checks;
    const Point place = indexed_point(*own.layout, checks);
    return {.term = anchored(after_checks(read_broadcast(problem_.read_of(node_, 0)), checks)),
            .argument = problem_.argument_of(node_),
            .index = loops::offset_of(place, *own.layout),
            .is_destination = own.role == problem::Role::Destination,
            .scatter = recipe_.combine};
  }

 private:
  int compute() {
    switch (recipe_.kind) {
      case Kind::Map: return map();
      case Kind::Positions: return loader_.position(copy_.offset);
      case Kind::Reduce: return inline_reduction(problem_, node_, estimate_, copy_, draft_);
      case Kind::Concatenate: return concatenate();
      case Kind::Contract: return contract();
      case Kind::Lookup: return lookup();
      case Kind::Scatter:
        return read_broadcast(problem_.read_of(node_, problem_.nodes[node_].step_count - 1));
      default: fail<InternalError>("a bug in sinter: node {} is outside its scan", node_);
    }
  }

  int read_broadcast(const Shaped::Read& view) {
    return loader_.read(view, loops::broadcast_point(copy_.point, *view.layout), copy_.context);
  }

  int site_of(int step) {
    std::vector<Site>& sites = draft_.group.sites;
    const auto index = std::ranges::find(sites, Site{node_, step}) - sites.begin();
    if (index == std::ssize(sites)) sites.push_back({node_, step});
    return static_cast<int>(index);
  }

  int map() {
    List<int> stack;
    int step = 0;
    for (const auto& [code, source] : problem_.steps_of(node_)) {
      if (code.op == Op::leaf)
        stack.push_back(read_broadcast(problem_.reads[source]));
      else if (code.op == Op::number)
        stack.push_back(flow_.add(
            {.is = Is::Number, .dtype = code.dtype, .argument = static_cast<int>(source)}));
      else
        apply(code, step, stack);
      ++step;
    }
    return stack.back();
  }

  void apply(const detail::StepCode& code, int step, List<int>& stack) {
    Term term{.is = Is::Apply, .dtype = code.dtype, .code = std::bit_cast<uint64_t>(code)};
    for (int i = code.arity; i-- > 0; stack.pop_back())
      term.operands[i] = loader_.converted(stack.back(), code.takes[i]);
    if (code.can_fault) {
      term.site = site_of(step);
      term.operands[code.arity] = copy_.context.guard;
    }
    stack.push_back(code.op == Op::convert ? term.operands[0] : flow_.add(std::move(term)));
  }

  // All of its terms make one chain.
  int contract() {
    IntList summed;
    loops::for_each_axis(recipe_.dims, [&](int dim) { summed.push_back(dim); });
    Point point = copy_.point;
    const auto factor = [&](int step) {
      const Shaped::Read& view = problem_.read_of(node_, step);
      return loader_.read(view, loops::broadcast_point(point, *view.layout), copy_.context);
    };
    int sum = -1;
    loops::for_each_index(problem_.read_of(node_, 0).layout->sizes, summed, point, [&] {
      sum = flow_.add(
          {.is = Is::Fma, .dtype = recipe_.dtype, .operands = {sum, factor(0), factor(1), -1}});
    });
    return sum;
  }

  // Whether pieces_of will give each part a loop of its own.
  bool will_be_cut(const Linear& index) const {
    if (index.parts.size() != 1 || index.parts[0].variable >= loops::kMaxAxes) return false;
    const int axis = index.parts[0].variable;
    return draft_.nesting.can_split(axis) || loops::has(draft_.nesting.unrolled(), axis);
  }

  int concatenate() {
    const size_t dim = recipe_.dim;
    const auto [lowest, highest] = flow_.range_of(copy_.point[dim]);
    const Size length = problem_.nodes[node_].layout->sizes[dim];
    const double reach = std::min((highest - lowest + 1).roughly(), length.roughly());
    int result = -1;
    Size end = 0;
    problem_.for_each_read(node_, [&, lowest = lowest,
                                   highest = highest](const Shaped::Read& part) {
      const Size start = std::exchange(end, end + part.layout->sizes[dim]);
      // Under a guard the point may miss every part, and then any of them will do.
      const bool last_chance = result < 0 && end == length;
      if ((end <= lowest || start > highest) && !last_chance) return;
      Point inside = copy_.point;
      inside[dim].constant -= start;
      Context context = copy_.context;
      if (lowest < start || end <= highest)
        context.guard = flow_.add({.is = Is::Within,
                                   .dtype = DType::Bool,
                                   .operands = {context.guard, -1, -1, -1},
                                   .index = inside[dim],
                                   .bound = end - start});
      if (will_be_cut(inside[dim])) context.share *= std::min(1.0, (end - start).roughly() / reach);
      const int value = loader_.read(part, loops::broadcast_point(inside, *part.layout), context);
      result = result < 0 ? value
                          : flow_.add({.is = Is::Select,
                                       .dtype = part.dtype,
                                       .operands = {context.guard, value, result, -1}});
    });
    return result;
  }

  // Where the indices lead in `indexed`. `checks` gets those that must be checked.
  Point indexed_point(const Shape& indexed, List<int>& checks) {
    Point found(indexed.rank());
    for (int d = 0; d < std::ssize(found); ++d) {
      const Shaped::Read& view = problem_.read_of(node_, d + 1);
      const Size size = indexed.sizes[d];
      const int index = loader_.converted(read_broadcast(view), DType::Int64);
      // Along two axes, such as those of windows, a scatter would name an element again.
      if (loader_.reads_positions(view) && view.offset + view.layout->highest < size &&
          (recipe_.kind == Kind::Lookup || flow_[index].index.parts.size() <= 1)) {
        found[d] = flow_[index].index;
        continue;
      }
      checks.push_back(flow_.add({.is = Is::Checked,
                                  .dtype = DType::Int64,
                                  .operands = {index, copy_.context.guard, -1, -1},
                                  .bound = size,
                                  .site = site_of(d + 1),
                                  .wraps = recipe_.wraps}));
      found[d] = Linear::of(loops::Dataflow::variable_of(checks.back()));
    }
    return found;
  }

  // The value may not depend on an index, which must be checked all the same.
  int after_checks(int value, const List<int>& checks) {
    for (const int check : checks)
      value = flow_.add(
          {.is = Is::Convert, .dtype = recipe_.dtype, .operands = {value, check, -1, -1}});
    return value;
  }

  int lookup() {
    const Shaped::Read& source = problem_.read_of(node_, 0);
    List<int> checks;
    Point found = indexed_point(*source.layout, checks);
    Context context = copy_.context;
    context.whole = false;
    return after_checks(loader_.read(source, std::move(found), std::move(context)), checks);
  }

  int anchored(int value) {
    return flow_.add({.is = Is::Anchor,
                      .dtype = recipe_.dtype,
                      .operands = {value, -1, -1, -1},
                      .scope = copy_.axes});
  }

  const Shaped& problem_;
  const int node_;
  const problem::Recipe& recipe_;
  const Estimate& estimate_;
  const Copy& copy_;
  Draft& draft_;
  loops::Dataflow& flow_;
  Loader loader_;
};

}  // namespace

int inline_copy(const Shaped& problem, int node, const Estimate& estimate, const Copy& copy,
                Draft& draft) {
  return Inliner(problem, node, estimate, copy, draft).run();
}

void inline_updates(const Shaped& problem, int node, const Estimate& estimate, Draft& draft) {
  draft.keep_in_order();
  const Copy value = draft.copy_for_output(draft.layout()).value();
  draft.group.nest.outputs.push_back(Inliner(problem, node, estimate, value, draft).update());
}

}  // namespace sinter::fuse
