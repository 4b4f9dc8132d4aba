// The library's way into the private parts of tensors and expressions.
#pragma once

#include "graph/graph.hpp"
#include "graph/node.hpp"

namespace sinter {

struct detail::Access {
  static bool is_expression(const TensorLike& t) { return t.steps_ != nullptr; }
  static const Layout* layout(const TensorLike& t) { return t.layout_; }
  static DType dtype(const TensorLike& t) { return t.dtype_; }
  /// Of a defined tensor.
  static Body& body(const TensorLike& t) { return *t.body_; }
  static std::span<const Step> steps(const TensorLike& t) { return {t.steps_, t.step_count_}; }
  static int step_count(const TensorLike& t) { return is_expression(t) ? t.step_count_ : 1; }
  static bool owns_layout(const TensorLike& t) { return t.owns_layout_; }
  static bool is_expiring(const TensorArg& arg) { return arg.expiring_; }
  static bool& is_copy(View& view) { return view.is_copy_; }

  /// Takes over a handle of `body`.
  static Tensor adopt(Body* body) {
    Tensor t;
    t.body_ = body;
    t.layout_ = body->layout.get();
    t.dtype_ = body->dtype;
    return t;
  }

  /// Puts the value's steps at `out`, with tokens of their own, and returns their end. An expiring
  /// value is left undefined.
  [[gnu::always_inline]] static Step* append(const TensorLike& value, bool expiring,
                                             Step* out) noexcept {
    if (!is_expression(value)) {
      *out++ = graph::leaf_step(graph::take_token(*value.body_));
    } else {
      for (const Step& step : steps(value)) {
        *out++ = step;
        if (!expiring && step.code.op == Op::leaf) graph::retain(step.token);
      }
    }
    if (expiring) let_go(const_cast<TensorLike&>(value));
    return out;
  }

  static void release(TensorLike& expression) noexcept {
    for (const Step& step : steps(expression))
      if (step.code.op == Op::leaf) graph::release(step.token);
    let_go(expression);
  }

  static void assemble(TensorLike& expression, StepCode code, int count,
                       const TensorOrScalar* operands, const Layout* layout, bool owned) noexcept;
  static void copy_expression(TensorLike& expression, TensorArg source) noexcept;
  static void convert(TensorLike& expression, int room, TensorArg source, DType dtype);

 private:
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
  layout_of(op, t);
  return Access::body(t);
}

Step number_step(const Scalar& number, DType dtype);

/// A node for `source` broadcast to `layout` and converted to `dtype`.
NodeRef map_node(const char* op, const TensorOrScalar& source, LayoutRef layout, DType dtype);

/// A tensor for the node. It stays pending even if it reads exposed memory.
Tensor pending_tensor(NodeRef node);

/// The same for an expression.
Tensor pending_tensor(TensorArg expression);

/// Evaluates `result` if it reads exposed memory, unless a Composite will see to that.
Tensor hand_over(Tensor result);

}  // namespace graph
}  // namespace sinter
