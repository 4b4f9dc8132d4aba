#include "fuse/partition.hpp"

#include <memory>
#include <ranges>

#include "fuse/cell_draft.hpp"
#include "fuse/inline.hpp"
#include "fuse/offer.hpp"
#include "support/tuning.hpp"

namespace sinter::fuse {
namespace {

using problem::Kind;
using problem::Role;

std::optional<Reason> reason_of(Role role) {
  switch (role) {
    case Role::Kept: return Reason::Kept;
    case Role::Result: return Reason::Asked;
    case Role::Destination: return Reason::Written;
    case Role::Inner: break;
  }
  return std::nullopt;
}

// A draft that reads the node being decided.
struct Reader {
  int draft;
  List<Copy> copies;
  Offer offer;
};

// Drafts run from the last that was made to the first, so a new one runs before all its readers.
class Partitioner {
 public:
  Partitioner(const Shaped& problem, std::span<const Estimate> estimates,
              std::span<const uint8_t> apart)
      : problem_(problem),
        estimates_(estimates),
        apart_(apart),
        reasons_(problem.size()),
        first_allowed_(problem.size()) {}

  Partition run() && {
    for (const int node : sinks()) {
      const Role role = problem_.nodes[node].role;
      if (!cell_of(node))
        store_apart(node, *reason_of(role), 0);
      else if (role == Role::Destination)
        add_cell(*cell_of(node));
    }
    for (int node = problem_.size(); node-- > 0;) {
      if (cell_of(node))
        pass_member(node);
      else if (!reasons_[node])
        decide(node);
    }
    Partition partition{{}, std::move(reasons_)};
    for (const auto& draft : std::views::reverse(drafts_)) {
      Group& group = partition.groups.emplace_back(std::move(draft->group));
      group.to_unroll = draft->nesting.unrolled();
      std::ranges::sort(group.stored);
    }
    return partition;
  }

 private:
  // The nodes that nothing reads. The largest come first, so that the others can join their loops.
  List<int> sinks() const {
    const List<uint8_t> is_read = nodes_read(problem_);
    List<int> found;
    for (int node = 0; node < problem_.size(); ++node)
      if (!is_read[node] && problem_.nodes[node].role != Role::Inner) found.push_back(node);
    std::ranges::sort(found, {}, [&](int node) {
      const Shaped::Node& own = problem_.nodes[node];
      return std::tuple(own.role != Role::Destination, -own.layout->numel, node);
    });
    return found;
  }

  List<Reader> readers_of(int node) {
    List<Reader> readers;
    for (int i = 0; i < std::ssize(drafts_); ++i) {
      Draft& draft = *drafts_[i];
      if (!draft.uses(node)) continue;
      List<Copy> copies = draft.take_copies(problem_, node);
      Offer offer = offer_for(problem_.nodes[node], estimates_[node], copies, draft);
      readers.push_back({i, std::move(copies), std::move(offer)});
    }
    return readers;
  }

  // Eager evaluation would meet a fault in any element, also in one that nothing reads.
  bool could_miss_a_fault(int node, const List<Reader>& readers) const {
    return estimates_[node].fault_sites > 0 &&
           std::ranges::none_of(readers, [](const Reader& reader) {
             return reader.copies.empty() || std::ranges::any_of(reader.copies, [](const Copy& c) {
                      return c.context.whole;
                    });
           });
  }

  // There are three ways: all readers compute the node; the first to run does, and stores it for
  // the others; or all load it from an earlier kernel.
  void decide(int node) {
    const Shaped::Node& own = problem_.nodes[node];
    List<Reader> readers = readers_of(node);
    const int first_earlier =
        std::max(first_allowed_[node], readers.empty() ? 0 : readers.back().draft + 1);
    std::optional<Reason> reason = reason_of(own.role);
    if (const bool scatters = own.recipe.kind == Kind::Scatter;
        scatters || problem_.notes[node].is_opaque)
      return store_apart(node, reason.value_or(scatters ? Reason::Scatter : Reason::Opaque), 0);
    if (!reason && first_allowed_[node] > 0) reason = Reason::Factor;
    if (!reason && could_miss_a_fault(node, readers)) reason = Reason::PartlyRead;
    if (readers.empty()) return reason ? store_apart(node, *reason, first_earlier) : void();
    if (apart_[node]) return store_apart(node, reason.value_or(Reason::SlowLoops), first_earlier);

    double computed = 0, loaded = 0;
    for (const Reader& reader : readers) {
      computed += reader.offer.computing;
      loaded += reader.offer.loading;
    }
    Reader& first = readers.back();
    const std::optional<Storing> storing =
        (reason || readers.size() > 1) && first.draft >= first_allowed_[node]
            ? storing_in(own, first.copies, *drafts_[first.draft], first.offer)
            : std::nullopt;
    const double apart = time_alone(own, estimates_[node]) + loaded;
    const double shared =
        first.offer.computing + time_to_store(own, estimates_[node]) + loaded - first.offer.loading;
    if (!reason && computed <= apart && (!storing || computed <= shared)) {
      for (Reader& reader : readers) fuse(node, reader, std::nullopt);
      return;
    }
    reasons_[node] = reason.value_or(objection_of(readers, apart));
    if (storing && shared <= apart) return fuse(node, first, storing);
    store_apart(node, *reasons_[node], first_earlier);
  }

  static Reason objection_of(const List<Reader>& readers, double limit) {
    for (const Reader& reader : readers)
      if (reader.offer.computing > limit) return reader.offer.objection;
    return Reason::SeveralKernels;
  }

  void fuse(int node, Reader& reader, const std::optional<Storing>& storing) {
    Draft& draft = *drafts_[reader.draft];
    draft.nesting = std::move(reader.offer.nesting);
    if (storing && !storing->needs_host) draft.nesting.hold(storing->copy->axes, {kRoot});
    const auto place =
        std::ranges::lower_bound(draft.group.nodes, node) - draft.group.nodes.begin();
    draft.group.nodes.insert(draft.group.nodes.begin() + place, node);
    draft.group.repeats.insert(
        draft.group.repeats.begin() + place,
        reader.offer.elements / problem_.nodes[node].layout->numel.roughly());
    for (const Copy& copy : reader.copies) {
      const int term = inline_copy(problem_, node, estimates_[node], copy, draft);
      if (storing && storing->copy == &copy) add_output(node, term, *storing, draft);
    }
  }

  void add_output(int node, int term, const Storing& storing, Draft& draft) {
    const Shaped::Node& own = problem_.nodes[node];
    draft.group.stored.push_back(node);
    draft.group.nest.outputs.push_back({term, problem_.argument_of(node), storing.copy->offset,
                                        own.role == Role::Destination, storing.needs_host});
    draft.time += time_alone(own, estimates_[node]);
    draft.inputs |= estimates_[node].inputs;
  }

  Draft& add_draft(const Shape& layout, std::vector<int> nodes, std::vector<int> stored) {
    Draft& draft = *drafts_.emplace_back(std::make_unique<Draft>(layout));
    draft.group.repeats.assign(nodes.size(), 1);
    draft.group.nodes = std::move(nodes);
    draft.group.stored = std::move(stored);
    return draft;
  }

  // All that its nodes read must be stored before it runs.
  void add_opaque(std::vector<int> nodes, std::vector<int> stored) {
    const Shape& layout = *problem_.nodes[stored[0]].layout;
    Group& group = add_draft(layout, std::move(nodes), std::move(stored)).group;
    group.is_opaque = true;
    for (const int node : group.nodes)
      problem_.for_each_read(node, [&](const Shaped::Read& read) {
        if (read.node >= 0) first_allowed_[read.node] = static_cast<int>(drafts_.size());
      });
  }

  const Shaped::Cell* cell_of(int node) const {
    const int cell = problem_.notes[node].cell;
    return cell < 0 ? nullptr : &problem_.cells[cell];
  }

  // Others load what a cell stores.
  void pass_member(int node) {
    for (const auto& draft : drafts_) draft->drop_uses(node);
    if (node == cell_of(node)->place && !reasons_[node]) add_cell(*cell_of(node));
  }

  void add_cell(const Shaped::Cell& cell) {
    for (int node = cell.recurrence; node < problem_.size(); ++node)
      problem_.for_each_read(node, [&](const Shaped::Read& read) {
        if (read.node >= 0 && cell_of(read.node) == &cell && cell_of(node) != &cell)
          reasons_[read.node] = Reason::Scan;
      });
    std::vector<int> nodes, stored;
    for (const auto& [node, axes] : cell.members) {
      if (const auto reason = reason_of(problem_.nodes[node].role)) reasons_[node] = reason;
      nodes.push_back(node);
      if (reasons_[node]) stored.push_back(node);
    }
    if (!cell.domain) return add_opaque(std::move(nodes), std::move(stored));
    inline_cell(problem_, estimates_, cell,
                add_draft(*cell.domain, std::move(nodes), std::move(stored)));
  }

  // In a draft from `first_draft` on, which is a new one unless the node gains by joining another.
  void store_apart(int node, Reason reason, int first_draft) {
    reasons_[node] = reason;
    const Shaped::Node& own = problem_.nodes[node];
    if (problem_.notes[node].is_opaque) return add_opaque({node}, {node});
    if (own.recipe.kind == Kind::Scatter) return store_scatter(node);
    const auto count = static_cast<int>(drafts_.size());
    if (own.role == Role::Destination && count > 0) return store_in(node, 0);
    for (int draft = count; draft-- > std::max(first_draft, count - tuning::kKernelsToJoin);)
      if (!apart_[node] && !drafts_[draft]->group.is_opaque && !drafts_[draft]->is_ordered &&
          join(node, draft))
        return;
    add_draft(*own.layout, {}, {});
    store_in(node, count);
  }

  // One kernel stores the base, and the next updates it.
  void store_scatter(int node) {
    const Shaped::Node& own = problem_.nodes[node];
    inline_updates(problem_, node, estimates_[node],
                   add_draft(*problem_.read_of(node, 0).layout, {node}, {node}));
    if (own.role == Role::Destination) return;
    add_draft(*own.layout, {}, {});
    store_in(node, static_cast<int>(drafts_.size()) - 1);
  }

  void store_in(int node, int index) {
    Draft& draft = *drafts_[index];
    const Shape& layout = *problem_.nodes[node].layout;
    Reader reader{index,
                  {*draft.copy_for_output(layout)},
                  {0, 0, Reason::Asked, draft.nesting, layout.numel.roughly()}};
    reader.offer.nesting.add_terms(estimates_[node].terms, reader.copies[0].axes);
    fuse(node, reader, Storing{reader.copies.data(), false});
  }

  // Nodes share loops to read their inputs once, or to spare a launch if both are plain maps.
  bool join(int node, int index) {
    const Shaped::Node& own = problem_.nodes[node];
    const Estimate& estimate = estimates_[node];
    const Draft& draft = *drafts_[index];
    const bool shares_inputs = (estimate.inputs & draft.inputs) != 0;
    const bool is_alike = !estimate.loops && own.layout->sizes == draft.layout().sizes &&
                          own.layout->strides == draft.layout().strides;
    std::optional<Copy> copy = draft.copy_for_output(*own.layout);
    if (!copy || !(shares_inputs || is_alike)) return false;
    List<Copy> copies{std::move(*copy)};
    Offer offer = offer_for(own, estimate, copies, draft);
    Reader reader{index, std::move(copies), std::move(offer)};
    const std::optional<Storing> storing = storing_in(own, reader.copies, draft, reader.offer);
    if (!storing || reader.offer.computing > time_alone(own, estimate)) return false;
    fuse(node, reader, storing);
    return true;
  }

  const Shaped& problem_;
  const std::span<const Estimate> estimates_;
  const std::span<const uint8_t> apart_;
  std::vector<std::optional<Reason>> reasons_;
  List<int> first_allowed_;  // the first draft that runs before all opaque readers of each node
  std::vector<std::unique_ptr<Draft>> drafts_;
};

}  // namespace

Partition partition_of(const Shaped& problem, std::span<const Estimate> estimates,
                       std::span<const uint8_t> apart) {
  return Partitioner(problem, estimates, apart).run();
}

}  // namespace sinter::fuse
