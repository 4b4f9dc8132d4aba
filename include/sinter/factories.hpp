// Making tensors. Wherever a function takes Options, a bare DType may stand for them.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "detail/sources.hpp"
#include "tensor.hpp"

namespace sinter {

// The default dtype is Float32, or Complex64 for a complex value. Only `empty` and its relatives
// allocate at once: the others are lazy, so they fuse and may never take memory.

SINTER_API Tensor empty(const IntList& sizes, const Options& options = {});
SINTER_API Tensor empty_strided(const IntList& sizes, const IntList& strides,
                                const Options& options = {});
SINTER_API Tensor zeros(const IntList& sizes, const Options& options = {});
SINTER_API Tensor ones(const IntList& sizes, const Options& options = {});
SINTER_API Tensor full(const IntList& sizes, Scalar value, const Options& options = {});
/// A tensor of zero dimensions.
SINTER_API Tensor scalar_tensor(Scalar value, const Options& options = {});

// These keep the dtype of `x` and, as far as a dense tensor can, its strides. None evaluates it.
SINTER_API Tensor empty_like(TensorArg x, const Options& options = {});
SINTER_API Tensor zeros_like(TensorArg x, const Options& options = {});
SINTER_API Tensor ones_like(TensorArg x, const Options& options = {});
SINTER_API Tensor full_like(TensorArg x, Scalar value, const Options& options = {});

/// From `start` up to but without `end`. The default dtype is Int64 if all three are integers.
SINTER_API Tensor arange(Scalar start, Scalar end, Scalar step, const Options& options);
/// `count` evenly spaced values, with both ends.
SINTER_API Tensor linspace(Scalar start, Scalar end, int64_t count, const Options& options = {});
SINTER_API Tensor eye(int64_t rows, int64_t columns, const Options& options);

/// A stream of random numbers. Threads may share one: each draw takes its own part of the stream.
class SINTER_API Generator {
 public:
  constexpr explicit Generator(uint64_t seed = 0) : seed_(seed) {}

  /// Starts the stream of `seed` from its beginning.
  void manual_seed(uint64_t seed);
  uint64_t initial_seed() const;
  /// Moves `count` elements on, and returns the position from before.
  uint64_t advance(uint64_t count);

 private:
  alignas(8) uint64_t seed_;
  alignas(8) uint64_t offset_ = 0;
};

/// The stream of the calls that name none. Until `manual_seed`, it is the same in every run.
SINTER_API Generator& default_generator();
SINTER_API void manual_seed(uint64_t seed);

/// Uniform on [0, 1).
SINTER_API Tensor rand(const IntList& sizes, const Options& options = {});
SINTER_API Tensor rand(const IntList& sizes, Generator& generator, const Options& options = {});
SINTER_API Tensor rand_like(TensorArg x, const Options& options = {});
/// Normal, with mean 0 and variance 1.
SINTER_API Tensor randn(const IntList& sizes, const Options& options = {});
SINTER_API Tensor randn(const IntList& sizes, Generator& generator, const Options& options = {});
SINTER_API Tensor randn_like(TensorArg x, const Options& options = {});
/// Uniform on the integers from `low` up to but without `high`. The default dtype is Int64.
SINTER_API Tensor randint(int64_t low, int64_t high, const IntList& sizes,
                          const Options& options = {});
SINTER_API Tensor randint(int64_t low, int64_t high, const IntList& sizes, Generator& generator,
                          const Options& options = {});
/// The integers from 0 up to but without `n`, shuffled at once. The default dtype is Int64.
SINTER_API Tensor randperm(int64_t n, const Options& options = {});
SINTER_API Tensor randperm(int64_t n, Generator& generator, const Options& options = {});

#define SINTER_FUNCTION(Result, name, ...) \
  SINTER_API Result name(TensorArg x __VA_OPT__(, ) __VA_ARGS__);
#include "random.def"
#undef SINTER_FUNCTION

/// New dense metadata over the memory of `source`, from the same first element.
///
/// Sizes default to the source's, and may hold fewer elements. With neither `dim_order` (outermost
/// first) nor `strides`, the same rank keeps the source's order and another rank is row-major.
/// Given strides must be the dense ones, except where a size is 1. A source that is not dense takes
/// no overrides.
SINTER_API View make_view(TensorArg source, const ViewSpec& spec = {});

// `tensor` copies its argument. The dtype follows the C++ type, unless one is given.

#define SINTER_LIST(T) std::initializer_list<T>
#define SINTER_TENSOR_FROM(Source)                                       \
  template <detail::Element T, detail::OptionsOrDType O = Options>       \
  Tensor tensor(Source elements, const O& options = {}) {                \
    return detail::Literal(dtype_of<T>).add(elements).finish({options}); \
  }
SINTER_TENSOR_FROM(T)
SINTER_TENSOR_FROM(SINTER_LIST(T))
SINTER_TENSOR_FROM(SINTER_LIST(SINTER_LIST(T)))
SINTER_TENSOR_FROM(SINTER_LIST(SINTER_LIST(SINTER_LIST(T))))
SINTER_TENSOR_FROM(SINTER_LIST(SINTER_LIST(SINTER_LIST(SINTER_LIST(T)))))
SINTER_TENSOR_FROM(const std::vector<std::vector<T>>&)
#undef SINTER_TENSOR_FROM
#undef SINTER_LIST

template <detail::Element T, size_t N, detail::OptionsOrDType O = Options>
Tensor tensor(std::span<T, N> elements, const O& options = {}) {
  return detail::copy_of(elements.data(), elements.size(), dtype_of<T>, {options});
}

template <detail::Element T, detail::OptionsOrDType O = Options>
Tensor tensor(const std::vector<T>& elements, const O& options = {}) {
  if constexpr (std::same_as<T, bool>)
    return detail::Literal(DType::Bool).add(elements).finish({options});
  else
    return detail::copy_of(elements.data(), elements.size(), dtype_of<T>, {options});
}

// `from_blob` borrows memory, which must outlive the tensor and its views. A const pointer gives a
// tensor that refuses writes. The deleter is called with the pointer once nothing needs the memory,
// but not if `from_blob` throws.

SINTER_API View from_blob(detail::Blob data, const IntList& sizes, DType dtype,
                          detail::Deleter deleter = {});
SINTER_API View from_blob(detail::Blob data, const IntList& sizes, const IntList& strides,
                          DType dtype, detail::Deleter deleter = {});

template <detail::Element T>
View from_blob(T* data, const IntList& sizes) {
  return from_blob(data, sizes, dtype_of<T>);
}

template <detail::Element T>
View from_blob(T* data, const IntList& sizes, const IntList& strides) {
  return from_blob(data, sizes, strides, dtype_of<T>);
}

/// The span must hold at least as many elements as the sizes do.
template <detail::Element T, size_t N>
View from_blob(std::span<T, N> data, const IntList& sizes) {
  detail::check_span(data.size(), sizes);
  return from_blob(data.data(), sizes, dtype_of<T>);
}

template <detail::Element T, size_t N>
View from_blob(std::span<T, N> data) {
  return from_blob(data.data(), data.size(), dtype_of<T>);
}

// The short forms. They deduce what could also be written `{}`, so that `{}` always means Options.

template <detail::OptionsOrDType O = Options>
Tensor arange(Scalar end, const O& options = {}) {
  return arange(0, end, 1, Options{options});
}
template <detail::Number End, detail::OptionsOrDType O = Options>
Tensor arange(Scalar start, End end, const O& options = {}) {
  return arange(start, end, 1, Options{options});
}
template <detail::Number Step>
Tensor arange(Scalar start, Scalar end, Step step) {
  return arange(start, end, step, Options{});
}
template <detail::OptionsOrDType O = Options>
Tensor eye(int64_t size, const O& options = {}) {
  return eye(size, size, Options{options});
}
template <detail::Integer Columns>
Tensor eye(int64_t rows, Columns columns) {
  return eye(rows, static_cast<int64_t>(columns), Options{});
}
template <detail::OptionsOrDType O = Options>
Tensor randint(int64_t high, const IntList& sizes, const O& options = {}) {
  return randint(0, high, sizes, Options{options});
}

// Without this, argument-dependent lookup would choose std::empty.
template <detail::Integer T>
Tensor empty(const std::vector<T>& sizes) {
  return empty(sizes, Options{});
}

#define SINTER_UNWRAP(...) __VA_ARGS__
#define SINTER_WITH_DTYPE(name, parameters, ...)   \
  template <std::same_as<DType> D>                 \
  Tensor name(SINTER_UNWRAP parameters, D dtype) { \
    return name(__VA_ARGS__, Options{dtype});      \
  }
SINTER_WITH_DTYPE(empty, (const IntList& sizes), sizes)
SINTER_WITH_DTYPE(empty_strided, (const IntList& sizes, const IntList& strides), sizes, strides)
SINTER_WITH_DTYPE(zeros, (const IntList& sizes), sizes)
SINTER_WITH_DTYPE(ones, (const IntList& sizes), sizes)
SINTER_WITH_DTYPE(full, (const IntList& sizes, Scalar value), sizes, value)
SINTER_WITH_DTYPE(scalar_tensor, (Scalar value), value)
SINTER_WITH_DTYPE(empty_like, (TensorArg x), x)
SINTER_WITH_DTYPE(zeros_like, (TensorArg x), x)
SINTER_WITH_DTYPE(ones_like, (TensorArg x), x)
SINTER_WITH_DTYPE(full_like, (TensorArg x, Scalar value), x, value)
SINTER_WITH_DTYPE(arange, (Scalar start, Scalar end, Scalar step), start, end, step)
SINTER_WITH_DTYPE(linspace, (Scalar start, Scalar end, int64_t count), start, end, count)
SINTER_WITH_DTYPE(eye, (int64_t rows, int64_t columns), rows, columns)
SINTER_WITH_DTYPE(rand, (const IntList& sizes), sizes)
SINTER_WITH_DTYPE(rand, (const IntList& sizes, Generator& stream), sizes, stream)
SINTER_WITH_DTYPE(rand_like, (TensorArg x), x)
SINTER_WITH_DTYPE(randn, (const IntList& sizes), sizes)
SINTER_WITH_DTYPE(randn, (const IntList& sizes, Generator& stream), sizes, stream)
SINTER_WITH_DTYPE(randn_like, (TensorArg x), x)
SINTER_WITH_DTYPE(randint, (int64_t low, int64_t high, const IntList& sizes), low, high, sizes)
SINTER_WITH_DTYPE(randint, (int64_t low, int64_t high, const IntList& sizes, Generator& stream),
                  low, high, sizes, stream)
SINTER_WITH_DTYPE(randperm, (int64_t n), n)
SINTER_WITH_DTYPE(randperm, (int64_t n, Generator& stream), n, stream)
#undef SINTER_WITH_DTYPE
#undef SINTER_UNWRAP

}  // namespace sinter
