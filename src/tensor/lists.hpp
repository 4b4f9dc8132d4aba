// Lists of tensors as arguments.
#pragma once

#include <initializer_list>
#include <span>

#include "graph/graph.hpp"
#include "runtime/allocator.hpp"

namespace sinter::detail {

using Tensors = runtime::PooledVector<Tensor>;

/// Takes over the temporaries among `arguments`, unless these are const.
template <class Argument>
Tensors tensors_of(const char* op, std::span<Argument> arguments) {
  Tensors tensors;
  tensors.reserve(arguments.size());
  for (Argument& argument : arguments) {
    graph::layout_of(op, *argument);
    tensors.emplace_back(std::move(argument));
  }
  return tensors;
}

/// A list's elements are const even if it is a temporary. Moving a TensorArg writes nothing to it.
inline std::span<TensorArg> movable(std::initializer_list<TensorArg> temporary) {
  return {const_cast<TensorArg*>(temporary.begin()), temporary.size()};
}

}  // namespace sinter::detail
