#include "graph/graph.hpp"
#include "rules/formats.hpp"
#include "support/check.hpp"

namespace sinter {
namespace {

Tensor copied(const char* op, const TensorLike& source, MemoryFormat format, DType dtype) {
  LayoutRef layout = rules::layout_like(op, graph::layout_of(op, source), format);
  const graph::Composite composite;
  return composite.finish(graph::copy(source, std::move(layout), dtype));
}

}  // namespace

// People clone a mapped tensor to be free of its file.
Tensor TensorLike::clone(MemoryFormat format) const {
  const Tensor copy = copied("clone", *this, format, dtype_);
  return graph::is_mapped(*this) ? copy.eval() : copy;
}

Tensor TensorLike::contiguous(MemoryFormat format) const {
  const Layout& layout = graph::layout_of("contiguous", *this);
  if (rules::is_contiguous(layout, format)) return Tensor(*this);
  SINTER_CHECK(
      format != MemoryFormat::Preserve, ValueError,
      "contiguous: MemoryFormat::Preserve names no format; to keep strides {}, use clone()",
      layout.strides);
  return copied("contiguous", *this, format, dtype_);
}

Tensor TensorLike::to(DType dtype) const {
  if (defined() && dtype == dtype_) return Tensor(*this);
  return copied("to", *this, MemoryFormat::Preserve, dtype);
}

Tensor TensorLike::to(DType dtype, MemoryFormat format) const {
  const Layout& layout = graph::layout_of("to", *this);
  const bool has_format =
      format == MemoryFormat::Preserve || rules::suggest_memory_format(layout) == format;
  return has_format && dtype == dtype_ ? Tensor(*this) : copied("to", *this, format, dtype);
}

Tensor TensorLike::to(MemoryFormat format) const { return to(dtype(), format); }

Tensor TensorLike::mH() const { return is_complex(dtype()) ? Tensor(conj(mT())) : mT(); }

}  // namespace sinter
