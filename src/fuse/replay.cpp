#include "fuse/replay.hpp"

#include <map>

#include "problem/recurrence.hpp"

namespace sinter::fuse {
namespace {

using problem::Kind;
using problem::Role;

Shape without_dim(const Shape& layout, size_t dim) {
  problem::Sizes sizes = layout.sizes, strides = layout.strides;
  sizes.erase(sizes.begin() + static_cast<ptrdiff_t>(dim));
  strides.erase(strides.begin() + static_cast<ptrdiff_t>(dim));
  return {std::move(sizes), std::move(strides)};
}

// What a node of the whole problem is to a cell.
enum class Part : uint8_t { Other, Item, State, Stacked, Last };

Part part_of(const Shaped& whole, const Shaped::Cell& cell, int node) {
  const problem::Recipe &own = whole.nodes[node].recipe, &all = whole.nodes[cell.recurrence].recipe;
  if (own.kind == Kind::Item && own.dim == all.dim) return Part::Item;
  if (problem::is_result(own.kind) && whole.read_of(node, 0).node == cell.recurrence)
    return own.kind == Kind::Last ? Part::Last : Part::Stacked;
  for (int i = 0; i < state_count(all); ++i)
    if (whole.read_of(cell.recurrence, 2 * i).node == node) return Part::State;
  return Part::Other;
}

class StepMaker {
 public:
  StepMaker(const Shaped& whole, const Shaped::Cell& cell)
      : whole_(whole), cell_(cell), own_(*step_.problem) {
    own_.input_arguments = whole.scratch_argument();
  }

  StepProblem run() && {
    for (const auto& [node, axes] : cell_.members) {
      if (node == cell_.recurrence) continue;
      const Shaped::Node& original = whole_.nodes[node];
      switch (part_of(whole_, cell_, node)) {
        case Part::Item: add_item(node); break;
        case Part::Last: add_next(collected_by(whole_, node).node); break;
        case Part::Stacked:
          add_copy(node, own_.hold(without_dim(*original.layout, original.recipe.dim)),
                   read_for(collected_by(whole_, node)), Role::Result);
          break;
        default: add_node(node);
      }
    }
    // A next value may read another state, which then joins the list.
    for (size_t done = 0; done < states_.size();) {
      const int state = states_[done++];
      add_copy(state, whole_.nodes[state].layout,
               read_for(next_of(whole_, cell_.recurrence, state)), Role::Result);
    }
    // What is left unread is there for its faults.
    const List<uint8_t> is_read = nodes_read(own_);
    for (int node = 0; node < own_.size(); ++node)
      if (!is_read[node]) own_.nodes[node].role = Role::Result;
    return std::move(step_);
  }

 private:
  void add_next(int state) {
    if (!std::ranges::count(states_, state)) states_.push_back(state);
  }

  // Positions stay nodes, so that lookups see their coordinates.
  Shaped::Read read_for(Shaped::Read read) {
    read.destination = -1;
    if (read.node < 0) return read;
    if (!numbers_.contains(read.node) && whole_.nodes[read.node].recipe.kind == Kind::Positions)
      add_node(read.node);
    if (const auto found = numbers_.find(read.node); found != numbers_.end()) {
      read.node = found->second;
      return read;
    }
    if (part_of(whole_, cell_, read.node) == Part::State) add_next(read.node);
    read.argument = static_cast<int16_t>(whole_.argument_of(std::exchange(read.node, -1)));
    return read;
  }

  int64_t add_read(const Shaped::Read& read) {
    own_.reads.push_back(read);
    return std::ssize(own_.reads) - 1;
  }

  void add(int node, const problem::Recipe& recipe, const Shape* layout,
           std::span<const problem::BareStep> steps, Role role) {
    if (role == Role::Inner) numbers_[node] = own_.size();
    own_.nodes.push_back({recipe, layout, static_cast<int32_t>(own_.steps.size()),
                          static_cast<int16_t>(steps.size()), role});
    own_.steps.insert(own_.steps.end(), steps.begin(), steps.end());
    own_.notes.emplace_back();
    step_.nodes.push_back(node);
  }

  void add_node(int node) {
    const auto original = whole_.steps_of(node);
    List<problem::BareStep> steps(original.begin(), original.end());
    for (problem::BareStep& step : steps) {
      if (step.code.op != detail::Op::leaf) continue;
      if (!reads_.contains(step.source))
        reads_.emplace(step.source, add_read(read_for(whole_.reads[step.source])));
      step.source = reads_.at(step.source);
    }
    add(node, whole_.nodes[node].recipe, whole_.nodes[node].layout, steps, Role::Inner);
  }

  void add_copy(int node, const Shape* layout, const Shaped::Read& read, Role role) {
    problem::BareStep leaf{{}, add_read(read)};
    leaf.code.op = detail::Op::leaf;
    leaf.code.dtype = read.dtype;
    add(node, {.kind = Kind::Map, .dtype = read.dtype}, layout, {&leaf, 1}, role);
  }

  void add_item(int node) {
    const Shaped::Read& sequence = whole_.read_of(node, 0);
    const Shaped::Read slice{own_.hold(without_dim(*sequence.layout, 0)),
                             0,
                             -1,
                             static_cast<int16_t>(whole_.argument_of(node)),
                             sequence.dtype,
                             -1};
    add_copy(node, whole_.nodes[node].layout, slice, Role::Inner);
  }

  const Shaped& whole_;
  const Shaped::Cell& cell_;
  StepProblem step_;
  Shaped& own_;
  std::map<int, int> numbers_;        // of the nodes that others can read
  std::map<int64_t, int64_t> reads_;  // by their numbers in the whole problem
  List<int> states_;                  // those that are needed
};

Size bytes_of(const Shaped::Node& node) {
  return node.layout->numel * element_size(node.recipe.dtype);
}

class ReplayWriter {
 public:
  ReplayWriter(const Shaped& whole, const Shaped::Cell& cell, Replay& replay)
      : whole_(whole),
        cell_(cell),
        steps_(whole.nodes[cell.recurrence].layout->numel),
        replay_(replay) {}

  // No part of the replay may move once a Size has been put in it.
  void write(const StepProblem& step) {
    const Shaped& own = *step.problem;
    steps_.put_in(replay_.steps);
    replay_.first_node = own.argument_of(0);
    replay_.bytes.resize(own.size());
    replay_.slices.reserve(own.size());
    for (int i = 0; i < own.size(); ++i) {
      const int node = step.nodes[i];
      const Shaped::Node& original = whole_.nodes[node];
      const Part part = part_of(whole_, cell_, node);
      if (part == Part::Stacked) {
        add_slice(own.argument_of(i), whole_.argument_of(node), 0,
                  original.layout->strides[original.recipe.dim], original.recipe.dtype);
        continue;
      }
      bytes_of(original).put_in(replay_.bytes[i]);
      if (part == Part::State)
        replay_.states.push_back({whole_.argument_of(node), i, last_of(node)});
      if (part != Part::Item) continue;
      const Shaped::Read& sequence = whole_.read_of(node, 0);
      add_slice(whole_.argument_of(node), whole_.argument_of(sequence), sequence.offset,
                sequence.layout->strides[0], sequence.dtype);
    }
  }

 private:
  void add_slice(int own, int whole, Size first, Size stride, DType dtype) {
    const bool reverse = whole_.nodes[cell_.recurrence].recipe.reverse;
    Replay::Slice& slice = replay_.slices.emplace_back(Replay::Slice{own, {whole}});
    ((reverse ? first + (steps_ - 1) * stride : first) * element_size(dtype))
        .put_in(slice.first.addend);
    ((reverse ? -stride : stride) * element_size(dtype)).put_in(slice.step);
  }

  int last_of(int state) const {
    for (const auto& [node, axes] : cell_.members)
      if (part_of(whole_, cell_, node) == Part::Last && collected_by(whole_, node).node == state)
        return whole_.argument_of(node);
    return -1;
  }

  const Shaped& whole_;
  const Shaped::Cell& cell_;
  const Size steps_;
  Replay& replay_;
};

}  // namespace

StepProblem step_of(const Shaped& whole, const Shaped::Cell& cell) {
  return StepMaker(whole, cell).run();
}

void write_replay(const Shaped& whole, const Shaped::Cell& cell, Task& task) {
  const StepProblem step = step_of(whole, cell);
  Replay& replay = task.work.emplace<Replay>(Replay{make_plan(*step.problem)});
  ReplayWriter(whole, cell, replay).write(step);
  for (const Task& own : replay.plan.tasks)
    for (const Site& site : own.sites) task.sites.push_back({step.nodes[site.node], site.step});
}

}  // namespace sinter::fuse
