// The table of programs. Each has a twin of the same name and parameters in a Python file.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <sinter/sinter.hpp>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace programs {

using namespace sinter;

using Tensors = std::vector<Tensor>;
using Table = std::map<std::string, std::function<Tensors(const Tensors&)>>;

// Python's `:`, `1:-1`, `:-2`, `2:`, `:-1` and `1:`.
inline constexpr Slice kAll, kInner(1, -1), kBefore(None, -2), kAfter(2), kHead(None, -1), kTail(1);

/// A tensor as it is, or the number that it holds.
template <class Parameter>
auto argument(const Tensor& t) {
  if constexpr (std::is_arithmetic_v<Parameter>)
    return t.item<Parameter>();
  else
    return t;
}

/// Lets `function` be called with a list of tensors.
template <class... Parameters>
Table::mapped_type with_list(Tensors (*function)(Parameters...)) {
  return [function](const Tensors& list) {
    return [&]<size_t... I>(std::index_sequence<I...>) {
      return function(argument<Parameters>(list.at(I))...);
    }(std::index_sequence_for<Parameters...>{});
  };
}

#define PROGRAM(name) {#name, with_list(name)}

Table learning();
Table linear();
Table physics();
Table solvers();
Table stencils();

}  // namespace programs
