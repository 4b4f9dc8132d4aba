// The items of `t[...]`, `t(...)` and `t.index({...})`.
#pragma once

#include <cstdint>
#include <optional>

#include "tensor.hpp"

namespace sinter {

struct NoneType {
  constexpr operator std::optional<int64_t>() const { return std::nullopt; }
};
struct EllipsisType {};

/// Python's `start:end:step`.
struct Slice {
  constexpr Slice(std::optional<int64_t> first = {}, std::optional<int64_t> limit = {},
                  std::optional<int64_t> every = {})
      : start(first), end(limit), step(every.value_or(1)) {}

  std::optional<int64_t> start, end;
  int64_t step;
};

class TensorIndex {
 public:
  enum class Kind { Integer, Slice, None, Ellipsis, Tensor };

  template <detail::Integer T>
  TensorIndex(T index) : kind(Kind::Integer), integer(static_cast<int64_t>(index)) {}
  TensorIndex(Slice range) : kind(Kind::Slice), slice(range) {}
  TensorIndex(NoneType) : kind(Kind::None) {}
  TensorIndex(EllipsisType) : kind(Kind::Ellipsis) {}
  /// Integers to look up, or a Bool mask.
  template <detail::Array T>
  TensorIndex(T&& indices) : kind(Kind::Tensor), tensor(TensorArg(std::forward<T>(indices))) {}

  Kind kind;
  int64_t integer = 0;
  Slice slice;
  Tensor tensor;
};

/// The first item of `[]` and `()`, which cannot have a `Statement` as a default argument.
class detail::FirstIndex {
 public:
  template <std::convertible_to<TensorIndex> T>
  FirstIndex(T&& given) : item(std::forward<T>(given)) {}

  TensorIndex item;
  Statement statement;
};

template <class... Items>
View TensorLike::operator()(const detail::FirstIndex& first, Items&&... rest) const {
  return index({first.item, TensorIndex(std::forward<Items>(rest))...}, first.statement);
}

/// A whole dimension: Python's `:`.
inline constexpr Slice All{};
/// A new dimension of size one, or an open end of a `Slice`.
inline constexpr NoneType None{};
/// As many whole dimensions as the other items leave.
inline constexpr EllipsisType Ellipsis{};

}  // namespace sinter
