// How the caller's elements reach `tensor` and `from_blob`.
#pragma once

#include <concepts>
#include <cstddef>
#include <utility>
#include <vector>

#include "../tensor.hpp"

namespace sinter::detail {

template <class T>
concept OptionsOrDType = std::same_as<T, Options> || std::same_as<T, DType>;

SINTER_API Tensor copy_of(const void* elements, const IntList& sizes, DType dtype,
                          const Options& options);

/// Collects nested lists, and throws if they are ragged.
class SINTER_API Literal {
 public:
  explicit Literal(DType dtype) : dtype_(dtype) {}

  template <class T>
  Literal& add(const T& item, size_t depth = 0) {
    if constexpr (Element<T>) {
      append(&item);
    } else {
      open(depth, item.size());
      for (const typename T::value_type& inner : item) add(inner, depth + 1);
    }
    return *this;
  }

  Tensor finish(const Options& options) const;

 private:
  void open(size_t depth, size_t length);
  void append(const void* element);

  DType dtype_;
  IntList sizes_;
  std::vector<char> bytes_;
};

/// A pointer that remembers whether it was const.
struct Blob {
  Blob(void* pointer) : data(pointer), writable(true) {}
  Blob(const void* pointer) : data(const_cast<void*>(pointer)), writable(false) {}
  Blob(std::nullptr_t) : data(nullptr), writable(true) {}

  void* data;
  bool writable;
};

/// Any callable that takes a `void*`. It spares users the time that <functional> takes to compile.
class Deleter {
 public:
  Deleter() = default;
  Deleter(std::nullptr_t) {}
  template <std::invocable<void*> F>
  Deleter(F function) {
    if constexpr (requires { &F::operator bool; } || std::is_pointer_v<F>)
      if (!function) return;
    function_ = new F(std::move(function));
    call_ = [](void* self, void* data) { (*static_cast<F*>(self))(data); };
    destroy_ = [](void* self) { delete static_cast<F*>(self); };
  }
  Deleter(Deleter&& other) noexcept
      : function_(std::exchange(other.function_, nullptr)),
        call_(other.call_),
        destroy_(other.destroy_) {}
  ~Deleter() {
    if (function_) destroy_(function_);
  }

  explicit operator bool() const { return function_ != nullptr; }
  void operator()(void* data) const { call_(function_, data); }

 private:
  void* function_ = nullptr;
  void (*call_)(void*, void*) = nullptr;
  void (*destroy_)(void*) = nullptr;
};

SINTER_API void check_span(size_t length, const IntList& sizes);

}  // namespace sinter::detail
