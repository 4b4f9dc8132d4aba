#include "graph/recurrence.hpp"

#include "graph/build/access.hpp"
#include "graph/evaluate/budget.hpp"
#include "graph/evaluate/summaries.hpp"
#include "graph/storage/siblings.hpp"
#include "support/check.hpp"

namespace sinter::graph {

using problem::Kind;

Recurrence::Recurrence(const char* op) : op_(op) {}
Recurrence::~Recurrence() = default;

Tensor Recurrence::placeholder(Kind kind, const Tensor& operand, LayoutRef layout) {
  NodeMaker maker(
      op_, {.kind = kind, .dtype = operand.dtype(), .dim = static_cast<uint8_t>(trace_.level)},
      std::move(layout), 1);
  maker.add_leaf(Access::body(operand));
  return pending_tensor(finish_within_budget(maker));
}

Tensor Recurrence::state(const Tensor& first, LayoutRef layout) {
  return states_.emplace_back(placeholder(Kind::State, first, std::move(layout)));
}

Tensor Recurrence::item(const Tensor& sequence, LayoutRef layout) {
  return placeholder(Kind::Item, sequence, std::move(layout));
}

bool Recurrence::is_too_large() const { return trace_.weight > kMaxBodyWeight; }

void Recurrence::close(std::span<const Tensor> next, std::span<const Tensor> outputs, int64_t steps,
                       bool reverse) {
  NodeMaker maker(op_,
                  {.kind = Kind::Recurrence,
                   .dtype = DType::Bool,
                   .reverse = reverse,
                   .dim = static_cast<uint8_t>(trace_.level),
                   .dims = next.size()},
                  make_layout(op_, steps), static_cast<int>(2 * next.size() + outputs.size()));
  const auto add = [&](const Tensor& leaf) {
    maker.add_leaf(Access::body(leaf));
    dtypes_.push_back(leaf.dtype());
  };
  for (size_t i = 0; i < next.size(); ++i) {
    add(states_[i]);
    add(next[i]);
  }
  for (const Tensor& output : outputs) add(output);
  node_ = pending_tensor(finish_within_budget(maker));
  siblings_ = Ref<Siblings>::adopt(new Siblings);
}

// It joins its siblings before the list of summaries can show it to another thread.
Tensor Recurrence::result(Kind kind, size_t leaf, size_t dim, LayoutRef layout) {
  NodeMaker maker(
      op_, {.kind = kind, .dtype = dtypes_[leaf], .dim = static_cast<uint8_t>(dim), .dims = leaf},
      std::move(layout), 1);
  maker.add_leaf(Access::body(node_));
  const NodeRef node = finish_within_budget(maker);
  Tensor made = Access::adopt(pending_body(node));
  Storage& storage = *Access::body(made).storage;
  if (!storage.is_open && !node->reads_exposed) siblings_->add(storage, kind == Kind::Last);
  note_summary(storage, *node);
  return made;
}

Tensor Recurrence::last(size_t state) {
  return result(Kind::Last, 2 * state, 0, LayoutRef(Access::layout(states_[state])));
}

Tensor Recurrence::stacked(size_t output, size_t dim, LayoutRef layout) {
  return result(Kind::Stacked, 2 * states_.size() + output, dim, std::move(layout));
}

bool is_open(const Tensor& t) {
  return Trace::innermost && t.defined() && Access::body(t).storage->is_open;
}

void need_values_of(const Tensor& operand) {
  if (is_open(operand)) throw NeedsEachStep{};
}

void check_can_draw() {
  SINTER_CHECK(!Trace::innermost, ValueError,
               "scan: the body draws random numbers, but it is not called for each step; pass a "
               "lazy randn() or rand() as an input");
}

}  // namespace sinter::graph
