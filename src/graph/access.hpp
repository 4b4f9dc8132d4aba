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
  static Step* append(const TensorLike& value, bool expiring, Step* out) noexcept;
  static void build(TensorLike& expression, int room, Op op, const TensorOrScalar* operands,
                    int count);
  static void assemble(TensorLike& expression, const StepCode& code, const TensorOrScalar* operands,
                       const Layout* layout, bool owned) noexcept;
  static void copy_expression(TensorLike& expression, TensorArg source) noexcept;
  static void convert(TensorLike& expression, int room, TensorArg source, DType dtype);
  static void release(TensorLike& value) noexcept;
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
