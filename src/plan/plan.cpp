#include "plan/plan.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "native/bundles.hpp"
#include "ops/ops.hpp"
#include "plan/kernel_maker.hpp"
#include "plan/reduction_order.hpp"
#include "support/check.hpp"

namespace sinter::plan {
namespace {

using detail::Op;

// Whether `view` shows each element of `base`, though perhaps more than once.
bool covers(const Read& view, const Node& base) {
  IntList sizes = view.layout->sizes;
  for (size_t d = 0; d < sizes.size(); ++d)
    if (view.layout->strides[d] == 0) sizes[d] = 1;
  IntList strides = view.layout->strides;
  for (int64_t& stride : strides) stride = std::abs(stride);
  const LayoutRef once = make_layout("plan", sizes, strides);
  return view.dtype == base.recipe.dtype && once->dense && once->numel == base.layout->numel;
}

// Whether element for element `reader` needs just the same element of what `view` shows.
bool is_aligned(const Problem& problem, const Node& reader, const Read& view) {
  const Node& base = problem.nodes[view.node];
  return reader.recipe.kind == Kind::Map && view.offset == 0 && view.dtype == base.recipe.dtype &&
         reader.layout->sizes == base.layout->sizes && view.layout->sizes == base.layout->sizes &&
         view.layout->strides == base.layout->strides;
}

class Planner {
 public:
  Planner(const Problem& problem, Form form)
      : problem_(problem),
        count_(static_cast<int>(problem.nodes.size())),
        facts_(count_),
        form_(form) {
    for (int node = 0; node < count_; ++node) {
      const Node& n = problem.nodes[node];
      if (n.recipe.kind == Kind::Scan) facts_[node] = {.stored = Reason::Scan, .alone = true};
      if (n.role == Role::Kept) facts_[node].stored = Reason::Kept;
      if (n.role == Role::Result) facts_[node].stored = Reason::Asked;
      if (n.role == Role::Destination) facts_[node].stored = Reason::Written;
    }
    store_partly_read_faults();
    scan_into_destination();
  }

  Plan run() {
    for (;;) {
      try {
        return attempt();
      } catch (const MustStore& request) {
        give_way(request);
      }
    }
  }

 private:
  // Eager evaluation would meet a fault in any element, also in one that a view leaves out.
  void store_partly_read_faults() {
    std::vector<bool> can_fault(count_);
    for (int node = 0; node < count_; ++node) {
      const bool is_lookup = problem_.nodes[node].recipe.kind == Kind::Lookup;
      can_fault[node] =
          is_lookup || std::ranges::any_of(problem_.steps_of(node),
                                           [](const Step& step) { return step.code.can_fault; });
      bool is_source = is_lookup;
      problem_.for_each_read(node, [&](const Read& view) {
        const bool sampled = std::exchange(is_source, false);
        if (view.node < 0 || !can_fault[view.node] || facts_[view.node].stored) return;
        if (sampled || !covers(view, problem_.nodes[view.node]))
          facts_[view.node].stored = Reason::PartlyRead;
        else
          can_fault[node] = true;
      });
    }
  }

  // A scan's serial loop would slow down any op that it was fused with, but not a plain copy.
  void scan_into_destination() {
    const int last = count_ - 1;
    if (problem_.nodes[last].step_count != 1 || problem_.steps_of(last)[0].code.op != Op::leaf ||
        std::ranges::count(problem_.nodes, Role::Destination, &Node::role) != 1)
      return;
    const Read& view = problem_.reads[problem_.steps_of(last)[0].source];
    if (view.node < 0 || facts_[view.node].stored != Reason::Scan ||
        !is_aligned(problem_, problem_.nodes[last], view))
      return;
    facts_[view.node] = {};
    facts_[last].alone = true;
  }

  // A node that is stored already and still in the way needs a kernel of its own, then one that is
  // not split, and at last one with nothing fused into it.
  void give_way(const MustStore& request) {
    Facts& facts = facts_[request.node];
    if (!facts.stored) {
      facts.stored = request.reason;
      return;
    }
    if (!std::exchange(facts.alone, true)) return;
    if (std::exchange(form_.splitting, Splitting::Never) != Splitting::Never) return;
    bool changed = false;
    problem_.for_each_read(request.node, [&](const Read& view) {
      if (view.node < 0 || facts_[view.node].stored) return;
      facts_[view.node].stored = request.reason;
      changed = true;
    });
    SINTER_ASSERT(changed);
  }

  void update_costs() {
    for (int node = 0; node < count_; ++node) {
      const Recipe& recipe = problem_.nodes[node].recipe;
      double cost = recipe.kind == Kind::Map || recipe.kind == Kind::Concatenate ? 0 : 1;
      int64_t terms = 1;
      for (const auto& [code, source] : problem_.steps_of(node)) {
        if (code.op != Op::leaf && code.op != Op::number) cost += ops::cost_of(code.op);
        if (code.op != Op::leaf) continue;
        const Read& view = problem_.reads[source];
        cost += view.node < 0 || facts_[view.node].stored ? 1 : facts_[view.node].cost;
        if (recipe.kind == Kind::Reduce) terms = view.layout->sizes[recipe.dim];
      }
      facts_[node].cost = std::min(cost * static_cast<double>(terms), 1e30);
    }
  }

  // A stored node runs one level after those that it needs in memory. Nodes of one level and the
  // same sizes share a kernel.
  std::vector<std::vector<int>> form_groups() const {
    struct Needs {
      int beside = 0;  // the least level if the node is computed element for element
      int after = 0;   // and if it is read in any other way
    };
    std::vector<Needs> needs(count_);
    std::vector<int> levels(count_);
    int last_level = 0;
    for (int node = 0; node < count_; ++node) {
      Needs& own = needs[node];
      problem_.for_each_read(node, [&](const Read& view) {
        if (view.node < 0) return;
        const Needs& inner = needs[view.node];
        own.beside =
            std::max(own.beside,
                     is_aligned(problem_, problem_.nodes[node], view) ? inner.beside : inner.after);
        own.after = std::max(own.after, inner.after);
      });
      if (!facts_[node].stored) continue;
      if (facts_[node].alone) own.beside = own.after;
      last_level = std::max(last_level, own.beside + facts_[node].alone);
      own.after = own.beside + 1;
      levels[node] = own.beside;
      own.beside += facts_[node].alone;
    }

    // Within a level, the kernel that writes destinations comes last.
    std::vector<std::vector<int>> groups;
    for (int node = 0; node < count_; ++node) {
      if (!facts_[node].stored) continue;
      if (problem_.nodes[node].role == Role::Destination) levels[node] = last_level;
      const auto joins = [&](const std::vector<int>& group) {
        return !facts_[node].alone && !facts_[group[0]].alone && levels[group[0]] == levels[node] &&
               problem_.nodes[group[0]].layout->sizes == problem_.nodes[node].layout->sizes;
      };
      const auto group = std::ranges::find_if(groups, joins);
      (group == groups.end() ? groups.emplace_back() : *group).push_back(node);
    }
    std::ranges::sort(groups, {}, [&](const std::vector<int>& group) {
      const bool writes = std::ranges::any_of(
          group, [&](int node) { return problem_.nodes[node].role == Role::Destination; });
      return std::tuple(levels[group[0]], writes, group[0]);
    });
    return groups;
  }

  Plan attempt() {
    update_costs();
    const std::vector<std::vector<int>> members = form_groups();
    std::vector<Group> groups;
    std::vector<Pieces> pieces;
    for (const std::vector<int>& nodes : members)
      groups.push_back({problem_, facts_, form_, nodes});
    for (Group& group : groups) pieces.push_back(lower_in_pieces(group));
    refuse_shared_work(groups, pieces);

    Plan plan;
    for (size_t i = 0; i < groups.size(); ++i)
      plan.kernels.push_back(make_kernel(groups[i], pieces[i]));
    note_last_reads(plan);
    note_overlaps(groups.back(), pieces.back(), plan);
    plan.facts = facts_;
    return plan;
  }

  void refuse_shared_work(const std::vector<Group>& groups,
                          const std::vector<Pieces>& pieces) const {
    for (int node = count_; node-- > 0;) {
      double repeats = 0;
      int kernels = 0;
      for (const Pieces& kernel : pieces) {
        repeats += kernel.repeats[node];
        kernels += kernel.repeats[node] > 0;
      }
      if (kernels > 1 && !problem_.nodes[node].oversized &&
          groups[0].is_worth_storing(node, repeats))
        throw MustStore{node, Reason::SeveralKernels};
    }
  }

  void note_last_reads(Plan& plan) const {
    std::map<int, Kernel*> last;
    for (Kernel& kernel : plan.kernels)
      for (const int argument : kernel.inputs)
        if (argument >= problem_.argument_of(0)) last[argument - problem_.argument_of(0)] = &kernel;
    for (const auto& [node, kernel] : last) kernel->last_read.push_back(node);
  }

  void note_overlaps(const Group& last, const Pieces& pieces, Plan& plan) const {
    std::vector<int> destinations;
    for (const int node : last.members)
      if (problem_.nodes[node].role == Role::Destination) destinations.push_back(node);
    const bool single =
        destinations.empty() && plan.kernels.size() == 1 && last.members.size() == 1;
    for (int i = 0; i < std::ssize(problem_.reads); ++i) {
      const Read& view = problem_.reads[i];
      if (view.node >= 0) continue;
      if (view.destination >= 0 &&
          !is_read_in_place(pieces, view.argument,
                            problem_.argument_of(destinations[view.destination])))
        plan.needs_temporary = true;
      if (single &&
          element_size(view.dtype) == element_size(problem_.nodes[last.members[0]].recipe.dtype) &&
          is_read_in_place(pieces, view.argument, problem_.argument_of(last.members[0])))
        plan.overwritable.push_back(i);
    }
  }

  // Whether the input is read only where the output is about to be written. That covers a row's
  // reduction too: it runs over the row's own axis, before the loop that stores the row.
  static bool is_read_in_place(const Pieces& pieces, int input, int output) {
    return std::ranges::all_of(pieces.nests, [&](const Nest& nest) {
      return std::ranges::all_of(nest.terms(), [&](int id) {
        const Term& term = nest.flow[id];
        if (term.is != Term::Is::Load || term.argument != input) return true;
        return std::ranges::any_of(nest.outputs, [&](const Output& o) {
          return o.argument == output && o.index == term.index;
        });
      });
    });
  }

  const Problem& problem_;
  const int count_;
  std::vector<Facts> facts_;
  Form form_;
};

void record_for_other_sizes(const Problem& problem) {
  for (const Splitting splitting : {Splitting::Never, Splitting::NotRows, Splitting::Always})
    for (const Rows rows : {Rows::BySize, Rows::Short, Rows::Long})
      for (const Kernel& kernel : Planner(problem, {splitting, rows, true}).run().kernels)
        for (const runtime::Pass& pass : kernel.launch.passes)
          native::record(pass.kernel->program());
}

bool has_planes(const Problem& problem) {
  return std::ranges::any_of(problem.nodes, [](const Node& node) {
    return std::ranges::any_of(
        node.layout->sizes, [](int64_t size) { return size > 1 && size <= kMaxUnrolledChannels; });
  });
}

// Unrolling makes a kernel for one exact size, so it has to spare a kernel.
Plan best_plan(const Problem& problem) {
  Plan looped = Planner(problem, {}).run();
  if (looped.kernels.size() == 1 || !has_planes(problem)) return looped;
  Plan unrolled = Planner(problem, {.unrolls_planes = true}).run();
  return std::move(unrolled.kernels.size() < looped.kernels.size() ? unrolled : looped);
}

bool is_bundled(const Plan& plan) {
  return std::ranges::all_of(plan.kernels, [](const Kernel& kernel) {
    return std::ranges::all_of(kernel.launch.passes,
                               [](const runtime::Pass& pass) { return pass.kernel->is_bundled(); });
  });
}

}  // namespace

Plan make_plan(const Problem& problem, bool basic) {
  if (native::is_recording()) record_for_other_sizes(problem);
  native::load_environment_bundle();
  if (basic) return Planner(problem, {.basic = true}).run();
  Plan best = best_plan(problem);
  if (native::bundle_count() == 0 || is_bundled(best)) return best;
  Plan fallback = Planner(problem, {.basic = true}).run();
  return std::move(is_bundled(fallback) ? fallback : best);
}

}  // namespace sinter::plan
