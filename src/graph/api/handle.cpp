// Tensor as a handle, and the questions that tensors and expressions answer without evaluating.
#include "graph/build/access.hpp"
#include "graph/build/reuse.hpp"
#include "rules/dims.hpp"
#include "rules/formats.hpp"

namespace sinter {
namespace {

using graph::Access;
using graph::layout_of;

size_t dim_of(const char* op, const Layout& layout, int64_t dim) {
  SINTER_CHECK(layout.rank() > 0, IndexError,
               "{}: dimension {} was asked of a tensor that has none", op, dim);
  return rules::wrap_dim(op, dim, layout.rank());
}

[[gnu::noinline]] void take_value_of_expression(Tensor& tensor, TensorArg&& value) {
  const Layout& layout = layout_of("Tensor", *value);
  const DType dtype = Access::dtype(*value);
  graph::NodeRef node = graph::map_node("evaluate", std::move(value), LayoutRef(&layout), dtype);
  const bool reads_exposed = node->reads_exposed;
  Tensor result = graph::pending_tensor(std::move(node));
  if (reads_exposed) result = graph::hand_over(std::move(result));
  result.swap(tensor);
}

}  // namespace

Tensor::Tensor(const Tensor& other) noexcept : ElementwiseMethods(other) {
  if (body_) graph::add_handle(*body_);
}

Tensor::Tensor(TensorArg value) {
  const TensorLike& source = *value;
  if (Access::is_expression(source)) {
    take_value_of_expression(*this, std::move(value));
    return;
  }
  layout_ = Access::layout(source);
  dtype_ = Access::dtype(source);
  if (!source.defined()) return;
  body_ = &Access::body(source);
  if (Access::is_expiring(value))
    Access::forget_body(const_cast<Tensor&>(static_cast<const Tensor&>(source)));
  else
    graph::add_handle(*body_);
}

[[gnu::flatten]] void Tensor::release() noexcept { graph::drop_handle(*body_); }

bool Tensor::is_alias_of(const Tensor& other) const {
  return graph::defined_body("is_alias_of", *this).storage.get() ==
         graph::defined_body("is_alias_of", other).storage.get();
}

DType TensorLike::dtype() const {
  layout_of("dtype", *this);
  return dtype_;
}

int64_t TensorLike::dim() const { return static_cast<int64_t>(layout_of("dim", *this).rank()); }
int64_t TensorLike::numel() const { return layout_of("numel", *this).numel; }

int64_t TensorLike::size(int64_t dim) const {
  const Layout& layout = layout_of("size", *this);
  return layout.sizes[dim_of("size", layout, dim)];
}

int64_t TensorLike::stride(int64_t dim) const {
  const Layout& layout = layout_of("stride", *this);
  return layout.strides[dim_of("stride", layout, dim)];
}

SharedInts TensorLike::sizes() const {
  const Layout& layout = layout_of("sizes", *this);
  return {layout, layout.sizes};
}

SharedInts TensorLike::strides() const {
  const Layout& layout = layout_of("strides", *this);
  return {layout, layout.strides};
}

int64_t TensorLike::storage_offset() const {
  layout_of("storage_offset", *this);
  return steps_ ? 0 : body_->offset;
}

bool TensorLike::is_contiguous(MemoryFormat format) const {
  return rules::is_contiguous(layout_of("is_contiguous", *this), format);
}

std::vector<int64_t> TensorLike::dim_order() const {
  const IntList order = rules::dim_order(layout_of("dim_order", *this));
  return {order.begin(), order.end()};
}

bool TensorLike::is_evaluated() const {
  layout_of("is_evaluated", *this);
  return !steps_ && !graph::storage_to_evaluate(*body_)->is_pending();
}

}  // namespace sinter
