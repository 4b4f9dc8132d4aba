// The library's way into the private parts of tensors and expressions.
#pragma once

#include <atomic>

#include "graph/graph.hpp"
#include "graph/storage/node.hpp"
#include "graph/storage/trace.hpp"

namespace sinter {

struct detail::Access : Metadata {
  /// Of a defined tensor.
  static Body& body(const TensorLike& t) { return *t.body_; }
  static std::span<const Step> steps(const TensorLike& t) { return {t.steps_, t.step_count_}; }
  static int step_count(const TensorLike& t) { return is_expression(t) ? t.step_count_ : 1; }
  static bool owns_layout(const TensorLike& t) { return t.owns_layout_; }
  /// Whether the value may be taken over. It cannot be asked of a const argument, which only lends.
  /// A mapped tensor is never taken over. It then lasts to the end of the caller's statement, when
  /// it is known whether its readers are better evaluated or given a snapshot.
  static bool is_expiring(TensorArg& arg) {
    return arg.expiring_ && (is_expression(*arg) || !is_mapped(*arg));
  }
  static bool is_named_expression(TensorArg& arg) {
    return arg.value_ && !arg.expiring_ && is_expression(*arg);
  }
  static bool is_mapped(const TensorLike& t) { return t.body_ && t.body_->storage->when_unheld; }

  /// Takes over a handle of `body`.
  static Tensor adopt(Body* body) {
    Tensor t;
    t.body_ = body;
    t.layout_ = body->layout.get();
    t.dtype_ = body->dtype;
    return t;
  }

  /// The caller takes over the tensor's handle.
  static void forget_body(Tensor& t) {
    t.body_ = nullptr;
    t.layout_ = nullptr;
  }

  /// Puts the value's steps at `out`, with tokens of their own, and returns their end. An expiring
  /// value is left undefined.
  [[gnu::always_inline]] static Step* append(const TensorLike& value, bool expiring,
                                             Step* out) noexcept {
    if (!is_expression(value)) {
      graph::put_leaf(*out++, graph::take_token(*value.body_));
    } else {
      for (const Step& step : steps(value)) {
        graph::copy_step(*out++, step);
        if (!expiring && step.code.op == Op::leaf) graph::retain(step.token);
      }
    }
    if (expiring) let_go(const_cast<TensorLike&>(value));
    return out;
  }

  /// The usual way calls nothing, and so saves no registers.
  static void release(TensorLike& expression) noexcept {
    const Step* step = expression.steps_;
    for (const Step* end = step + expression.step_count_; step != end; ++step)
      if (step->code.op == Op::leaf && !graph::count_token_quickly(step->token, -1)) [[unlikely]]
        return release_from(expression, step);
    if (!owns_only_steps(expression)) [[unlikely]]
      return release_from(expression, step);
    forget(expression);
  }

  /// Describes an expression whose steps are written separately.
  static void describe(TensorLike& expression, int step_count, DType dtype, const Layout* layout,
                       bool owned) {
    expression.step_count_ = static_cast<uint8_t>(step_count);
    expression.dtype_ = dtype;
    expression.layout_ = layout;
    expression.owns_layout_ = owned;
  }
  static Step* room(TensorLike& expression) { return expression.steps_; }
  /// Its steps have been moved, and it owns nothing else.
  static void forget(TensorLike& expression) { expression.layout_ = nullptr; }
  static bool owns_only_steps(const TensorLike& expression) {
    return !expression.owns_layout_ && !expression.body_;
  }

  /// Of an expression, whose other users may be on other threads.
  static std::atomic_ref<Body*> kept_value(const TensorLike& t) {
    return std::atomic_ref(const_cast<Body*&>(t.body_));
  }
  static std::atomic_ref<uint8_t> uses(const TensorLike& t) {
    return std::atomic_ref(const_cast<uint8_t&>(t.uses_));
  }

  static void copy_expression(TensorLike& expression, TensorArg&& source) noexcept;
  static void convert(TensorLike& expression, int room, TensorArg&& source, DType dtype);

 private:
  [[gnu::noinline]] static void release_from(TensorLike& expression, const Step* first) noexcept {
    for (const Step& step :
         std::span<const Step>(first, expression.steps_ + expression.step_count_))
      if (step.code.op == Op::leaf) graph::release(step.token);
    let_go(expression);
  }

  // Of all but its tokens.
  [[gnu::always_inline]] static void let_go(TensorLike& value) noexcept {
    const Layout* layout = std::exchange(value.layout_, nullptr);
    if (std::exchange(value.owns_layout_, false)) LayoutRef::adopt(layout);
    if (value.body_) graph::drop_handle(*std::exchange(value.body_, nullptr));
  }
};

namespace graph {

using detail::Access;

inline Body& defined_body(const char* op, const Tensor& t) {
  if (!t.defined()) layout_of(op, t);
  return Access::body(t);
}

/// A node for `source` broadcast to `layout` and converted to `dtype`.
NodeRef map_node(const char* op, TensorOrScalar&& source, LayoutRef layout, DType dtype);

/// The same from the steps of `source`, even if it has a shared value (reuse.hpp).
NodeRef own_map_node(const char* op, TensorOrScalar&& source, LayoutRef layout, DType dtype);

/// With no `base`, it is the source of a write.
NodeRef scatter_node(const char* op, const Tensor* base, const Updates& updates, LayoutRef layout);

/// Throws if this is the body of a scan, and the storage was not made there.
inline void check_can_write_here(const char* op, const Storage& storage) {
  if (Trace::innermost && !storage.is_local) [[unlikely]]
    fail_to_write_in_body(op);
}

/// A tensor for the node. It stays pending even if it reads exposed memory.
Tensor pending_tensor(NodeRef node);

/// The tensor for a node that has no elements.
Tensor empty_result(const Node& node);

/// `pending_tensor` for an expression.
Tensor pending_tensor(TensorArg expression);

/// Evaluates `result` if it reads exposed memory, unless a Composite will see to that.
Tensor hand_over(Tensor result);

}  // namespace graph
}  // namespace sinter
