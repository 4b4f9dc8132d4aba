#include "graph/write/write.hpp"

#include <algorithm>

#include "graph/evaluate/evaluate.hpp"
#include "graph/evaluate/run.hpp"
#include "graph/evaluate/survivors.hpp"
#include "graph/write/settle.hpp"
#include "graph/write/shortcut.hpp"
#include "graph/write/snapshots.hpp"
#include "ops/ops.hpp"
#include "support/tuning.hpp"

namespace sinter::graph {
namespace {

using problem::Role;

bool is_whole(const Body& body, const Node& node) {
  return body.offset == 0 && body.dtype == node.recipe.dtype &&
         body.layout->sizes == node.layout->sizes && body.layout->strides == node.layout->strides;
}

bool is_in_place(const Body& read, const Body& destination) {
  return aliasing_of(read, destination) == Aliasing::SameStart &&
         bytes_to_copy(read) >= bytes_to_copy(destination);
}

// The body that the source merely copies, or null.
Body* copied_body(const Node& source) {
  return source.step_count == 1 && source.steps()[0].code.op == Op::leaf
             ? source.steps()[0].token.body
             : nullptr;
}

bool scatters(const Write& write) { return write.source->recipe.kind == problem::Kind::Scatter; }

// Returns the storage of a new, pending tensor that only the leaf holds.
Storage& add_temporary(NodeMaker& maker, NodeRef value) {
  Body& temporary = *pending_body(std::move(value));
  maker.add_leaf(temporary);
  drop_handle(temporary);
  return *temporary.storage;
}

// Makes the source a copy of a new tensor, and returns that one's storage.
Storage& through_temporary(Write& write) {
  NodeMaker maker("copy_", {.dtype = write.destination->dtype}, write.source->layout, 1);
  Storage& temporary = add_temporary(maker, std::move(write.source));
  write.source = maker.finish();
  return temporary;
}

// Gives the values and the indices of a scatter memory of their own.
void detach_operands(Write& write) {
  const Node& old = *write.source;
  NodeMaker maker(old.op, old.recipe, old.layout, old.step_count);
  runtime::PooledVector<Storage*> roots;
  for (const Step& step : old.steps()) {
    Body& operand = *step.token.body;
    if (const NodeRef node = operand.storage->pending_node(); node && node->step_count == 0) {
      maker.add_leaf(operand);
      continue;
    }
    NodeMaker copy(old.op, {.dtype = operand.dtype}, ops::preserved_layout(*operand.layout), 1);
    copy.add_leaf(operand);
    roots.push_back(&add_temporary(maker, copy.finish()));
  }
  for (const uint8_t dim : old.named_dims) maker.name_dim(dim);
  write.source = maker.finish();
  evaluate(roots);
}

// A pending value that is overwritten whole, and that nothing reads, need never be computed. If
// another thread computes it all the same and is done first, the write is still to be made.
bool replace_unread(Write& write) {
  Storage& storage = *write.destination->storage;
  if (!storage.is_pending() || write.source->can_fault || storage.read_count > 0 ||
      !is_whole(*write.destination, *write.source) || write.source->bytes() != storage.bytes)
    return false;
  if (const NodeRef old = storage.pending_node();
      !old || old->can_fault || !is_whole(*write.destination, *old))
    return false;
  Storage& value = through_temporary(write);
  evaluate(value);
  return publish(storage, value.buffer, nullptr);
}

// Gives each source memory of its own, from which it is then copied.
void detach_sources(std::span<Write> writes) {
  if (scatters(writes[0])) return detach_operands(writes[0]);
  runtime::PooledVector<Storage*> roots;
  for (Write& write : writes) {
    const Body* copied = copied_body(*write.source);
    const bool will_have_its_own =
        copied && copied->storage->is_pending() && copied->storage->bytes <= write.source->bytes();
    roots.push_back(will_have_its_own ? copied->storage.get() : &through_temporary(write));
  }
  evaluate(roots);
}

// One attempt to run the writes as the graph stands.
class Attempt {
 public:
  enum class Outcome { Written, NeedsPieces, NeedsTemporary, NeedsSettling };

  Attempt(std::span<Write> writes, runtime::PooledVector<const Body*>& expiring)
      : writes_(writes), expiring_(expiring) {}

  Outcome make(bool settled, Cutting allowed, Pieces& pieces) {
    walk_.until_unblocked([&] {
      const auto add = [&](const Write& write) { return walk_.add(write.source); };
      return std::ranges::all_of(writes_, add) && add_siblings(walk_);
    });
    const bool copies_operands = !settled && are_overlaps_small();
    if (!mark_aliases(copies_operands)) return Outcome::NeedsTemporary;
    decide_survivors();
    if (copies_operands) return Outcome::NeedsSettling;
    const fuse::FoundPlan found = plan_or_cut(walk_, allowed, pieces);
    const fuse::Plan* const plan = found.plan;
    if (!plan) return Outcome::NeedsPieces;
    if (plan->needs_temporary) return Outcome::NeedsTemporary;
    if (!settled && std::ranges::any_of(writes_, [&](const Write& w) {
          return needs_settling(*w.destination->storage, w.destination, expiring_);
        }))
      return Outcome::NeedsSettling;

    if (const std::exception_ptr fault = run(walk_, *plan)) std::rethrow_exception(fault);
    for (Heir& heir : heirs_) heir.inherit();
    if (has_only_temporaries()) {
      writes_[0].destination->note_address();
      for (const Source& source : walk_.sources()) source.body->note_address();
      remember_shortcut(walk_.problem(), found);
    }
    return Outcome::Written;
  }

 private:
  // A source that lives on, and from now on is a pending copy of its destination.
  class Heir {
   public:
    // All that can fail is done here, before the write.
    Heir(const Visit& visit, Body& destination)
        : storage_(visit.storage),
          destination_(&destination),
          copy_("copy_", {.dtype = destination.dtype}, visit.node->layout, 1) {}

    // The token is for the new values, so it is taken only when they are there.
    void inherit() {
      copy_.add_leaf(*destination_);
      NodeRef node = copy_.finish();
      const Locked guard(storage_->lock);
      storage_->node = std::move(node);
      storage_->computed_before = false;
    }

   private:
    Storage* storage_;
    Body* destination_;
    NodeMaker copy_;
  };

  bool has_only_temporaries() {
    for (int node = 0; node < walk_.size(); ++node)
      if (walk_.visit(node).survives) return false;
    return writes_.size() == 1 && !scatters(writes_[0]);
  }

  // Whether snapshots of the operands that overlap a destination out of place are much smaller than
  // a temporary, as those of a row and a column are.
  bool are_overlaps_small() {
    int64_t spared = 0, copied = 0;
    for (const Write& write : writes_) spared += write.source->bytes();
    if (spared <= tuning::kBytesWorthASnapshot) return false;
    for (const Source& source : walk_.sources())
      for (const Write& write : writes_) {
        const Body &read = *source.body, &destination = *write.destination;
        if (walk_.problem().reads[source.read].node >= 0 || is_in_place(read, destination) ||
            aliasing_of(read, destination) == Aliasing::None)
          continue;
        if (read.storage.get() != destination.storage.get()) return false;
        copied += bytes_to_copy(read);
      }
    return copied > 0 && spared - 2 * copied > tuning::kBytesWorthASnapshot;
  }

  // Returns false if an input overlaps a destination from another start, and is not to be copied.
  // A scatter does not go through its destination in order, and so must not read it at all.
  bool mark_aliases(bool copies_operands) {
    problem::Problem& problem = walk_.problem();
    walk_.arguments().resize(problem.scratch_argument());
    for (const Source& source : walk_.sources()) {
      problem::Read& read = problem.reads[source.read];
      for (size_t i = 0; i < writes_.size() && read.node < 0; ++i) {
        if (copies_operands && !is_in_place(*source.body, *writes_[i].destination)) continue;
        const Aliasing aliasing = aliasing_of(*source.body, *writes_[i].destination);
        if (aliasing == Aliasing::Other || (aliasing != Aliasing::None && scatters(writes_[i])))
          return false;
        if (aliasing == Aliasing::SameStart) read.destination = static_cast<int8_t>(i);
      }
    }
    const Write* next = writes_.data();
    for (int node = 0; node < walk_.size(); ++node) {
      problem.for_each_read(node, [&](const problem::Read& read) {
        walk_.visit(node).reads_destination |=
            read.node < 0 ? read.destination >= 0 : walk_.visit(read.node).reads_destination;
      });
      if (walk_.visit(node).storage) continue;
      const Body& destination = *next++->destination;
      problem.nodes[node].role = Role::Destination;
      problem.nodes[node].layout = destination.layout.get();
      walk_.arguments()[problem.argument_of(node)] =
          reinterpret_cast<uintptr_t>(destination.first());
    }
    return true;
  }

  // A node that outlives the write and reads a destination would need a snapshot. Making it a copy
  // of its own destination is free, and storing it is cheaper than the snapshot if it is no larger.
  void decide_survivors() {
    int64_t allowance = 0;
    for (const Write& write : writes_) allowance += write.source->bytes();
    for (int node = walk_.size(); node-- > 0;) {
      Visit& visit = walk_.visit(node);
      if (!visit.storage) continue;
      judge(walk_, node);
      Role& role = walk_.problem().nodes[node].role;
      const bool in_the_way = visit.outside && visit.reads_destination && role != Role::Result &&
                              !visit.node->levels && !visit.node->reads_exposed &&
                              walk_.claim(node) && visit.exclusive;
      Body* const destination = in_the_way ? destination_copying(visit) : nullptr;
      if (destination) {
        role = Role::Inner;
      } else if (in_the_way && visit.storage->bytes <= allowance) {
        allowance -= visit.storage->bytes;
        role = Role::Kept;
      }
      pass_survival_down(walk_, node, destination != nullptr);
      if (destination) heirs_.emplace_back(visit, *destination);
    }
    expiring_.clear();
    for (const Source& source : walk_.sources())
      if (walk_.problem().reads[source.read].destination >= 0)
        expiring_.insert(expiring_.end(), source.tokens - source.surviving_tokens, source.body);
    if (!expiring_.empty() && !put_dying_out_of_reach(walk_)) expiring_.clear();
  }

  Body* destination_copying(const Visit& visit) const {
    for (const auto& [destination, source] : writes_) {
      const Body* copied = copied_body(*source);
      if (copied && copied->storage.get() == visit.storage && is_whole(*copied, *visit.node) &&
          copied->dtype == destination->dtype &&
          copied->layout->sizes == destination->layout->sizes &&
          destination->storage->exposures == 0)
        return destination;
    }
    return nullptr;
  }

  std::span<Write> writes_;
  runtime::PooledVector<const Body*>& expiring_;
  Walk walk_;
  runtime::PooledVector<Heir> heirs_;
};

}  // namespace

void write_together(std::span<Write> writes) {
  for (const Write& write : writes)
    if (write.source->levels) fail_to_read_open();
  if (writes.size() == 1 && replace_unread(writes[0])) return;
  for (const Write& write : writes) evaluate_or_throw(*write.destination->storage);

  // Readers are dealt with in ever blunter ways: evaluated, given snapshots, and then given
  // snapshots with none spared, in case other threads keep changing who holds what.
  enum Round { kFirst, kShrunk, kSettled, kAllSettled };
  runtime::PooledVector<const Body*> expiring;
  Cutting allowed = Cutting::Any;
  for (int round = kFirst;;) {
    Pieces pieces;
    const Attempt::Outcome outcome =
        Attempt(writes, expiring).make(round == kAllSettled, allowed, pieces);
    if (outcome == Attempt::Outcome::Written) return;
    if (outcome == Attempt::Outcome::NeedsPieces) {
      evaluate(std::move(pieces));
      allowed = Cutting::None;
      continue;
    }
    if (outcome == Attempt::Outcome::NeedsTemporary) {
      detach_sources(writes);
      continue;
    }
    if (round == kFirst) {
      bool shrunk = false;
      for (const Write& write : writes)
        shrunk |= shrink_readers(*write.destination->storage, write.destination, expiring);
      round = kShrunk;
      if (shrunk) continue;
    }
    if (round++ == kSettled) expiring.clear();
    for (const Write& write : writes)
      settle(*write.destination->storage, write.destination, expiring);
  }
}

}  // namespace sinter::graph
