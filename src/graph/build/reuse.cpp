#include "graph/build/reuse.hpp"

#include "graph/evaluate/part.hpp"
#include "graph/evaluate/summaries.hpp"
#include "ops/ops.hpp"
#include "support/tuning.hpp"

namespace sinter::graph {
namespace {

bool is_shared_value(const Storage& storage) { return !storage.writable && !storage.borrowed; }

NodeRef node_of(const TensorLike& t) {
  return own_map_node("evaluate", t, LayoutRef(Access::layout(t)), Access::dtype(t));
}

// Another thread may have been first.
Body& keep(const TensorLike& expression, const Tensor& value) {
  if (Body* none = nullptr;
      Access::kept_value(expression).compare_exchange_strong(none, &Access::body(value)))
    add_handle(Access::body(value));
  return *Access::kept_value(expression).load();
}

// It is read-only before the list of summaries can show it to another thread.
Tensor shared_value(NodeRef node) {
  const Node& own = *node;
  Tensor value = Access::adopt(pending_body(std::move(node)));
  Access::body(value).storage->writable = false;
  note_summary(*Access::body(value).storage, own);
  return value;
}

// The one that `body`'s storage is a pending copy of, or null.
Ref<Storage> copied_value(const Body& body) {
  const NodeRef node = body.storage->pending_node();
  const Body* copied = node ? node->cloned_body() : nullptr;
  if (!copied || copied->offset != 0 || !is_shared_value(*copied->storage)) return {};
  return copied->storage;
}

// The expression as a tensor that nothing but one view, and views of that, will show.
Tensor copy_for_view(const TensorLike& expression, const Layout& view, int64_t offset,
                     DType dtype) {
  const int64_t begin = (offset + view.lowest) * element_size(dtype),
                end = (offset + view.highest + 1) * element_size(dtype),
                whole = bytes_of(*Access::layout(expression), Access::dtype(expression));
  const Tensor value =
      end - begin < whole / tuning::kSmallPart ? value_if_reused(expression) : Tensor();
  if (!value.defined()) return Tensor(expression);
  Tensor copy = Access::adopt(pending_body(node_of(value)));
  Access::body(copy).storage->part =
      std::make_unique<Part>(Part{Access::body(value).storage, begin, end});
  return copy;
}

[[gnu::noinline]] View view_of_expression(const TensorLike& base, LayoutRef layout, int64_t offset,
                                          DType dtype) {
  const Tensor copy =
      layout->numel > 0 ? copy_for_view(base, *layout, offset, dtype) : Tensor(base);
  return View(alias(copy, std::move(layout), offset, dtype));
}

}  // namespace

bool is_costly(const TensorLike& expression) {
  if (!expression.defined()) return false;
  int cost = 0;
  for (const Step& step : Access::steps(expression))
    if (step.code.arity > 0) cost += ops::cost_of(step.code.op);
  return cost > tuning::kWorthKeeping;
}

Tensor value_if_reused(const TensorLike& expression) {
  if (!expression.defined() || Access::layout(expression)->numel < tuning::kFewestSharedElements)
    return {};
  const std::atomic_ref<uint8_t> uses = Access::uses(expression);
  if (const uint8_t before = uses.load(); before < tuning::kUsesBeforeSharing) {
    uses.store(before + 1);
    return {};
  }
  Body* value = Access::kept_value(expression).load();
  if (!value) {
    NodeRef node = node_of(expression);
    if (node->reads_exposed || node->levels) return {};
    value = &keep(expression, shared_value(std::move(node)));
  }
  if (!is_shared_value(*value->storage)) return {};
  add_handle(*value);
  return Access::adopt(value);
}

Body& kept_value(const TensorLike& expression) {
  if (Body* value = Access::kept_value(expression).load()) return *value;
  NodeRef node = node_of(expression);
  const bool can_be_shared = !node->reads_exposed && !node->levels && node->layout->numel > 0;
  return keep(expression,
              can_be_shared ? shared_value(std::move(node)) : pending_tensor(std::move(node)));
}

Ref<Storage> storage_to_evaluate(const Body& body) {
  const bool is_small_part =
      body.layout->numel < body.storage->bytes / element_size(body.dtype) / tuning::kSmallPart;
  Ref<Storage> value = is_small_part ? copied_value(body) : Ref<Storage>();
  return value ? value : body.storage;
}

[[gnu::flatten]] View view_of(const TensorLike& base, const Layout& layout, int64_t offset,
                              DType dtype) {
  if (Access::is_expression(base)) [[unlikely]]
    return view_of_expression(base, LayoutRef(&layout), offset, dtype);
  return View(
      Access::adopt(new Body(Access::body(base).storage, LayoutRef(&layout), offset, dtype)));
}

void ready_whole_storage(const Tensor& base) { fill_rest(*Access::body(base).storage); }

Tensor for_reading(Tensor t) {
  const Body& body = Access::body(t);
  Ref<Storage> value = copied_value(body);
  if (!value) return t;
  return Access::adopt(new Body(std::move(value), body.layout, body.offset, body.dtype));
}

}  // namespace sinter::graph
