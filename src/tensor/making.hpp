// What the factories share: the dtype and layout that their options ask for.
#pragma once

#include <sinter/factories.hpp>

#include "graph/graph.hpp"
#include "rules/formats.hpp"

namespace sinter::detail {

/// A tensor that is about to be made.
struct Blank {
  Blank(const char* op_name, const IntList& sizes, const Options& options,
        DType otherwise = DType::Float32)
      : op(op_name),
        layout(rules::format_layout(op, sizes,
                                    options.memory_format.value_or(MemoryFormat::Contiguous))),
        dtype(options.dtype.value_or(otherwise)) {}

  Blank(const char* op_name, const TensorLike& model, const Options& options)
      : op(op_name),
        layout(rules::layout_like(op, graph::layout_of(op, model),
                                  options.memory_format.value_or(MemoryFormat::Preserve))),
        dtype(options.dtype.value_or(model.dtype())) {}

  Tensor allocated() const { return graph::allocate(op, layout, dtype); }
  Tensor holding(TensorOrScalar&& value) const {
    return graph::copy(std::move(value), layout, dtype);
  }

  const char* op;
  LayoutRef layout;
  DType dtype;
};

}  // namespace sinter::detail
