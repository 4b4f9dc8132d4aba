// The body is called once, on placeholders, and becomes a recurrence in the graph. Where that could
// not have the bits of the plain loop, or cannot be done, the plain loop runs.
#include "tensor/scan.hpp"

#include <algorithm>
#include <sinter/structure.hpp>

#include "graph/recurrence.hpp"
#include "problem/shape.hpp"
#include "rules/dims.hpp"
#include "support/check.hpp"
#include "tensor/compose.hpp"
#include "tensor/lists.hpp"

namespace sinter::detail {
namespace {

using List = std::vector<Tensor>;

IntList dims_in_memory(const Layout& layout) { return problem::Shape(layout).innermost_first; }

// With the dimensions in the order that they have in `model`, which fixes the order of a sum.
LayoutRef dense_like(const char* op, const Layout& model) {
  if (model.dense) return LayoutRef(&model);
  IntList strides = IntList::filled(model.rank(), 1);
  int64_t stride = 1;
  for (const int64_t d : dims_in_memory(model))
    strides[d] = std::exchange(stride, stride * model.sizes[d]);
  return make_layout(op, model.sizes, strides);
}

bool has_unit_stride(const Layout& layout) {
  const IntList dims = dims_in_memory(layout);
  return dims.empty() || layout.strides[dims[0]] == 1;
}

bool has_elements(const Tensor& t) { return t.numel() > 0; }

class Scanner {
 public:
  Scanner(const char* op, const List& state, const List& inputs, ScanBody body,
          const ScanOptions& options, Stacking stacking)
      : op_(op), first_(state), body_(body), options_(options), stacking_(stacking) {
    for (const Tensor& t : state) graph::layout_of(op, t);
    for (const Tensor& input : inputs) sequences_.push_back(with_steps_first(input));
    count_steps();
  }

  Scanned run() const {
    std::optional<Scanned> result;
    try {
      result = traced();
    } catch (const graph::NeedsEachStep&) {
      SINTER_CHECK(steps_ > 0, ValueError,
                   "{}: the body needs the values of a step, and there are no steps to learn the "
                   "sizes of its outputs from; leave the scan out for empty inputs",
                   op_);
    }
    if (!result) return step_by_step();
    Tensors all(result->state.begin(), result->state.end());
    all.insert(all.end(), result->outputs.begin(), result->outputs.end());
    graph::Composite().finish(all);
    return *std::move(result);
  }

 private:
  const Layout& layout_of(const Tensor& t) const { return graph::layout_of(op_, t); }

  Tensor with_steps_first(const Tensor& input) const {
    const size_t rank = layout_of(input).rank();
    SINTER_CHECK(rank > 0, ShapeError,
                 "{}: input {} has no dimensions; the body can use it from outside", op_,
                 sequences_.size());
    const size_t dim = rules::wrap_dim(op_, options_.dim, rank);
    return dim == 0 ? input : input.movedim(dim, 0);
  }

  void count_steps() {
    SINTER_CHECK(options_.steps || !sequences_.empty(), ValueError,
                 "{}: there are no inputs to count the steps; give `steps` in the options", op_);
    steps_ = options_.steps ? *options_.steps : sequences_[0].size(0);
    SINTER_CHECK(steps_ >= 0, ValueError, "{}: `steps` is {}, and must not be negative", op_,
                 steps_);
    for (size_t i = 0; i < sequences_.size(); ++i)
      SINTER_CHECK(
          sequences_[i].size(0) == steps_, ShapeError,
          "{}: there are {} steps, but input {} has {} along dimension {}; slice the inputs "
          "to one length",
          op_, steps_, i, sequences_[i].size(0), options_.dim);
  }

  Scanned call_body(const List& state, const List& items) const {
    Scanned step = body_(state, items);
    SINTER_CHECK(step.state.size() == first_.size(), ValueError,
                 "{}: the state has {} tensors, but the body returns {}; return one for each", op_,
                 first_.size(), step.state.size());
    for (size_t i = 0; i < first_.size(); ++i) {
      const Tensor &before = first_[i], &after = step.state[i];
      SINTER_CHECK(
          layout_of(after).sizes == layout_of(before).sizes, ShapeError,
          "{}: state {} has sizes {}, but the body returns {}; expand() its first value to "
          "the sizes that it keeps",
          op_, i, before.sizes(), after.sizes());
      SINTER_CHECK(after.dtype() == before.dtype(), TypeError,
                   "{}: state {} is {}, but the body returns {}; convert one of them with to()",
                   op_, i, before.dtype(), after.dtype());
    }
    return step;
  }

  size_t dim_of(const Tensor& output) const {
    return rules::wrap_dim(op_, options_.dim, layout_of(output).rank() + 1);
  }

  LayoutRef layout_for(const Tensor& output) const {
    if (stacking_ == Stacking::AsStack) return stacked_layout(output, steps_, dim_of(output));
    IntList sizes = output.sizes();
    sizes.insert(dim_of(output), steps_);
    return make_layout(op_, sizes);
  }

  LayoutRef slice_of(const Tensor& sequence) const {
    IntList sizes = sequence.sizes(), strides = sequence.strides();
    sizes.erase(0);
    strides.erase(0);
    return make_layout(op_, sizes, strides);
  }

  // Whether the body's views, sums and products have the bits on placeholders that they have in the
  // loop.
  bool has_plain_bits(const graph::Trace& trace, const List& next) const {
    if (trace.minds_memory) return false;
    for (size_t i = 0; i < next.size(); ++i) {
      const Layout &before = layout_of(first_[i]), &after = layout_of(next[i]);
      if ((trace.minds_order || trace.minds_strides) &&
          dims_in_memory(before) != dims_in_memory(after))
        return false;
      if (trace.minds_strides && !(has_unit_stride(before) && has_unit_stride(after))) return false;
    }
    return !trace.minds_strides || std::ranges::all_of(sequences_, [&](const Tensor& sequence) {
      return has_unit_stride(*slice_of(sequence));
    });
  }

  // What has no elements needs no place in the recurrence.
  std::optional<Scanned> traced() const {
    graph::Recurrence recurrence(op_);
    List state, items;
    for (const Tensor& first : first_)
      state.push_back(
          has_elements(first) ? recurrence.state(first, dense_like(op_, layout_of(first))) : first);
    for (const Tensor& sequence : sequences_) {
      const LayoutRef slice = slice_of(sequence);
      items.push_back(slice->numel > 0
                          ? recurrence.item(sequence, dense_like(op_, *slice))
                          : graph::allocate(op_, make_layout(op_, slice->sizes), sequence.dtype()));
    }
    Scanned step = call_body(state, items);
    for (const Tensor& output : step.outputs) dim_of(output);
    if (steps_ == 0) return without_steps(step.outputs);
    if (steps_ == 1 || recurrence.is_too_large() || !has_plain_bits(recurrence.trace(), step.state))
      return std::nullopt;
    close(recurrence, step);
    return step;
  }

  Tensor with_strides_of(const Tensor& model, Tensor t) const {
    const LayoutRef layout = dense_like(op_, layout_of(model));
    if (layout->strides == layout_of(t).strides) return t;
    return graph::copy(std::move(t), layout, model.dtype());
  }

  // Puts the results in the place of the step's tensors.
  void close(graph::Recurrence& recurrence, Scanned& step) const {
    Tensors next, outputs;
    std::ranges::copy_if(step.state, std::back_inserter(next), has_elements);
    std::ranges::copy_if(step.outputs, std::back_inserter(outputs), has_elements);
    recurrence.close(next, outputs, steps_, options_.reverse);
    for (size_t count = 0; Tensor & t : step.state)
      t = has_elements(t) ? with_strides_of(t, recurrence.last(count++)) : t.clone();
    for (size_t count = 0; Tensor & t : step.outputs)
      t = has_elements(t) ? recurrence.stacked(count++, dim_of(t), layout_for(t))
                          : graph::allocate(op_, layout_for(t), t.dtype());
  }

  Scanned without_steps(const List& outputs) const {
    Scanned result;
    for (const Tensor& first : first_) result.state.push_back(first.clone());
    for (const Tensor& t : outputs)
      result.outputs.push_back(graph::allocate(op_, layout_for(t), t.dtype()));
    return result;
  }

  Scanned step_by_step() const {
    Scanned result{first_, {}};
    std::vector<List> outputs;
    for (int64_t i = 0; i < steps_; ++i) {
      const int64_t at = options_.reverse ? steps_ - 1 - i : i;
      List items;
      for (const Tensor& sequence : sequences_) items.push_back(sequence.select(0, at));
      Scanned step = call_body(result.state, items);
      result.state = std::move(step.state);
      if (i == 0) outputs.assign(step.outputs.size(), List(steps_));
      SINTER_CHECK(step.outputs.size() == outputs.size(), ValueError,
                   "{}: the body returns {} outputs, and then {}; return the same in each step",
                   op_, outputs.size(), step.outputs.size());
      for (size_t k = 0; k < outputs.size(); ++k) outputs[k][at] = std::move(step.outputs[k]);
    }
    for (Tensor& t : result.state) t = t.clone();
    for (const List& parts : outputs) {
      Tensor whole = stack(parts, options_.dim);
      const DType dtype = whole.dtype();
      result.outputs.push_back(
          stacking_ == Stacking::RowMajor ? row_major(op_, std::move(whole), dtype) : whole);
    }
    return result;
  }

  const char* const op_;
  const List& first_;
  const ScanBody body_;
  const ScanOptions& options_;
  const Stacking stacking_;
  Tensors sequences_;  // the inputs, with the steps along dimension 0
  int64_t steps_ = 0;
};

}  // namespace

Scanned scan(const char* op, const List& state, const List& inputs, ScanBody body,
             const ScanOptions& options, Stacking stacking) {
  return Scanner(op, state, inputs, body, options, stacking).run();
}

Scanned scan(const List& state, const List& inputs, ScanBody body, const ScanOptions& options) {
  return scan("scan", state, inputs, body, options, Stacking::AsStack);
}

}  // namespace sinter::detail
