// Tensor, the handle that holds a value, and View, the one that cannot be rebound.
#pragma once

#include <array>
#include <initializer_list>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "accessor.hpp"
#include "expression.hpp"

namespace sinter {

/// A cheap handle to strided elements, which may not have been computed yet.
///
/// Copies alias, and `t = other` rebinds. As with a pointer, `const` protects the handle and not
/// the elements, so the methods that write are `const`. They take effect before they return.
class SINTER_API Tensor : public detail::ElementwiseMethods<Tensor> {
 public:
  Tensor() = default;
  Tensor(const Tensor& other) noexcept;
  Tensor(Tensor&& other) noexcept { swap(other); }
  template <int N>
  Tensor(const Expression<N>& expression) : Tensor(TensorArg(expression)) {}
  template <int N>
  Tensor(Expression<N>&& expression) : Tensor(TensorArg(std::move(expression))) {}
  /// An alias of a tensor, or a new tensor with the value of an expression.
  explicit Tensor(TensorArg value);
  ~Tensor() {
    if (body_) release();
  }

  Tensor& operator=(const Tensor& other) & noexcept { return *this = Tensor(other); }
  Tensor& operator=(Tensor&& other) & noexcept {
    Tensor(std::move(other)).swap(*this);
    return *this;
  }

  void swap(Tensor& other) noexcept {
    std::swap(layout_, other.layout_);
    std::swap(body_, other.body_);
    std::swap(dtype_, other.dtype_);
  }

  /// Whether the two share storage, whichever elements of it they cover.
  bool is_alias_of(const Tensor& other) const;

  /// The first element, writable. From here on the memory is exposed: an expression that reads it
  /// is evaluated as soon as it becomes a `Tensor`. `write` avoids that.
  template <class T>
  T* mutable_data() const {
    return static_cast<T*>(expose(expected_dtype<T>()));
  }

  /// Calls `fill` with a pointer to the first element, writable for that call only.
  template <class T, class Fill>
  const Tensor& write(Fill&& fill) const {
    auto call = [&](void* first) { fill(static_cast<T*>(first)); };
    lend(expected_dtype<T>(), &call,
         [](void* callee, void* first) { (*static_cast<decltype(call)*>(callee))(first); });
    return *this;
  }

  /// The elements by index. A const `T` reads as `data` does; any other exposes the memory as
  /// `mutable_data` does.
  template <class T, int Rank>
  Accessor<T, Rank> accessor() const& {
    detail::require_rank("accessor", *this, Rank);
    return {first_element<T>(), sizes().data(), strides().data()};
  }
  template <class T, int Rank>
  void accessor() const&& = delete;  // Keep the Tensor in a variable: an accessor does not own it.

  /// The elements of a contiguous tensor, with `T` as for `accessor`.
  template <class T>
  std::span<T> span() const& {
    detail::require_contiguous("span", *this);
    return {first_element<T>(), static_cast<size_t>(numel())};
  }
  template <class T>
  void span() const&& = delete;  // Keep the Tensor in a variable: a span does not own it.

  const Tensor& copy_(TensorOrScalar source) const;
  const Tensor& fill_(TensorOrScalar value) const;
  const Tensor& zero_() const;
  const Tensor& add_(TensorOrScalar other) const;
  const Tensor& add_(TensorOrScalar other, Scalar alpha) const;
  const Tensor& sub_(TensorOrScalar other) const;
  const Tensor& sub_(TensorOrScalar other, Scalar alpha) const;
  const Tensor& mul_(TensorOrScalar other) const;
  const Tensor& div_(TensorOrScalar other) const;
  const Tensor& div_(TensorOrScalar other, Rounding rounding) const;
  const Tensor& clamp_(std::optional<TensorOrScalar> lo,
                       std::optional<TensorOrScalar> hi = {}) const;

  // The scatters of scatter.def, in place. One that throws has written nothing.
  const Tensor& scatter_(int64_t dim, TensorArg index, TensorOrScalar source) const;
  const Tensor& scatter_add_(int64_t dim, TensorArg index, TensorArg source) const;
  const Tensor& scatter_reduce_(int64_t dim, TensorArg index, TensorOrScalar source,
                                Reduction reduce, bool include_self = true) const;
  const Tensor& index_add_(int64_t dim, TensorArg index, TensorArg source, Scalar alpha = 1) const;
  const Tensor& index_copy_(int64_t dim, TensorArg index, TensorArg source) const;
  const Tensor& index_fill_(int64_t dim, TensorArg index, TensorOrScalar value) const;
  const Tensor& index_put_(const std::vector<TensorIndex>& items, TensorOrScalar values,
                           bool accumulate = false) const;
  const Tensor& index_put_(std::initializer_list<TensorIndex> items, TensorOrScalar values,
                           bool accumulate = false) const;
  const Tensor& masked_fill_(TensorArg mask, TensorOrScalar value) const;
  const Tensor& masked_scatter_(TensorArg mask, TensorArg source) const;

  const Tensor& operator+=(TensorOrScalar other) const { return add_(std::move(other)); }
  const Tensor& operator-=(TensorOrScalar other) const { return sub_(std::move(other)); }
  const Tensor& operator*=(TensorOrScalar other) const { return mul_(std::move(other)); }
  const Tensor& operator/=(TensorOrScalar other) const { return div_(std::move(other)); }
  const Tensor& operator%=(TensorOrScalar other) const;
  const Tensor& operator&=(TensorOrScalar other) const;
  const Tensor& operator|=(TensorOrScalar other) const;
  const Tensor& operator^=(TensorOrScalar other) const;
  const Tensor& operator<<=(TensorOrScalar other) const;
  const Tensor& operator>>=(TensorOrScalar other) const;

 private:
  template <class T>
  T* first_element() const {
    if constexpr (std::is_const_v<T>)
      return data<std::remove_const_t<T>>();
    else
      return mutable_data<T>();
  }

  void release() noexcept;
  void* expose(std::optional<DType> expected) const;
  void lend(std::optional<DType> expected, void* callee, void (*call)(void*, void*)) const;
};

/// What view methods, indexing and `from_blob` return. Assigning to a temporary one writes through
/// it, as in `t[0] = x` and `t[mask] += 1`. Assigning to a named one does not compile: PyTorch's
/// users would expect it to rebind and Eigen's to write.
class SINTER_API View : public Tensor {
 public:
  explicit View(Tensor tensor) noexcept : Tensor(std::move(tensor)) {}
  View(Tensor copy, detail::Copied how) noexcept;
  View(const View& other) noexcept : Tensor(other), is_copy_(other.is_copy_) {}
  View(View&& other) noexcept : is_copy_(other.is_copy_) { swap(other); }
  ~View() {
    if (origin_) leave_origin();
  }

  void operator=(TensorOrScalar source) &&;
  void operator=(const View& source) && { std::move(*this) = TensorOrScalar(source); }

  template <class T>
  void operator=(T&&) & = delete;  // Use view.copy_(x) to write; declare a Tensor to rebind.

#define SINTER_COMPOUND(symbol)                                                    \
  const Tensor& operator symbol(TensorOrScalar other) const& {                     \
    return Tensor::operator symbol(std::move(other));                              \
  }                                                                                \
  const Tensor& operator symbol(TensorOrScalar other) const&& {                    \
    return update("operator" #symbol, &Tensor::operator symbol, std::move(other)); \
  }
  SINTER_COMPOUND(+=)
  SINTER_COMPOUND(-=)
  SINTER_COMPOUND(*=)
  SINTER_COMPOUND(/=)
  SINTER_COMPOUND(%=)
  SINTER_COMPOUND(&=)
  SINTER_COMPOUND(|=)
  SINTER_COMPOUND(^=)
  SINTER_COMPOUND(<<=)
  SINTER_COMPOUND(>>=)
#undef SINTER_COMPOUND

 private:
  friend class detail::Statement;
  using Compound = const Tensor& (Tensor::*)(TensorOrScalar) const;

  const Tensor& update(const char* op, Compound compound, TensorOrScalar&& other) const;
  void check_not_lost(const char* op) const;
  void leave_origin() noexcept;

  // Index tensors, and a reshape that strides cannot follow, give a copy. A write to the temporary
  // goes on to the copy's origin, and throws if there is none.
  bool is_copy_ = false;
  mutable detail::Origin* origin_ = nullptr;
};

struct ValuesAndIndices {
  Tensor values, indices;
};

/// One write of `assign`.
struct Assignment {
  Tensor destination;
  Tensor source;
};

/// Writes several tensors at once, in shared kernels. Every source is read as before the call.
SINTER_API void assign(std::span<const Assignment> writes);
inline void assign(std::initializer_list<Assignment> writes) {
  assign(std::span(writes.begin(), writes.size()));
}

/// Evaluates tensors together, so that they share kernels.
SINTER_API void eval(std::span<const Tensor> tensors);
inline void eval(std::initializer_list<Tensor> tensors) {
  eval(std::span(tensors.begin(), tensors.size()));
}

template <std::derived_from<Tensor>... T>
void eval(const T&... tensors) {
  eval(std::initializer_list<Tensor>{tensors...});
}

/// With expressions among them, which hold no values, it returns all as tensors:
/// `auto [a, b] = eval(x * 2, x + 1)`.
template <detail::Array... T>
  requires(!(std::derived_from<std::remove_cvref_t<T>, Tensor> && ...))
std::array<Tensor, sizeof...(T)> eval(T&&... values) {
  std::array<Tensor, sizeof...(T)> tensors{Tensor(TensorArg(std::forward<T>(values)))...};
  eval(std::span<const Tensor>(tensors));
  return tensors;
}

/// A promise not to change a tensor's exposed memory from outside while the scope lives, so that
/// expressions on it stay lazy. The scope's end settles those that are still pending.
class SINTER_API StableScope {
 public:
  explicit StableScope(Tensor tensor);
  ~StableScope();
  StableScope(const StableScope&) = delete;
  StableScope& operator=(const StableScope&) = delete;

 private:
  Tensor tensor_;
};

}  // namespace sinter
