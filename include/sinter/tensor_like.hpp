// What tensors and expressions have in common: every method that does not write.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <optional>
#include <utility>
#include <vector>

#include "detail/step.hpp"
#include "ints.hpp"
#include "options.hpp"
#include "scalar.hpp"

namespace sinter {

class Generator;
class Tensor;
class TensorLike;
class View;
class TensorIndex;
struct MinAndMax;
struct StddevAndMean;
struct UniqueElements;
struct ValuesAndIndices;
struct VarAndMean;
enum class MatmulMode;
enum class Reduction;

namespace detail {

struct Access;
class FirstIndex;
struct Metadata;
struct Origin;

/// Says that a `View` is a copy, and of what if it can be written back.
struct Copied {
  Origin* origin = nullptr;
};

/// A temporary argument of indexing, so it lives to the end of the caller's statement. For that
/// long a copy that index tensors gave knows its origin. A named one then keeps nothing alive.
class SINTER_API Statement {
 public:
  Statement() = default;
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;
  ~Statement() {
    if (origin_) end();
  }

  View index(const TensorLike& source, const TensorIndex* items, size_t count) const;

 private:
  void end() noexcept;

  mutable Origin* origin_ = nullptr;
};

}  // namespace detail

/// A tensor or an expression as an argument, which refers to it as a reference does.
///
/// One that is made from a temporary has the right to take it over. A copy only borrows, so a named
/// argument can be used any number of times. `std::move` passes the right on, for the last use.
class TensorArg {
 public:
  TensorArg(const TensorLike& value) : value_(&value) {}
  TensorArg(TensorLike&& value) : value_(&value), expiring_(true) {}
  TensorArg(const TensorArg& other) noexcept : value_(other.value_) {}
  TensorArg(TensorArg&&) = default;

  TensorArg& operator=(const TensorArg& other) noexcept { return *this = TensorArg(other); }
  TensorArg& operator=(TensorArg&&) = default;

  const TensorLike& operator*() const { return *value_; }
  const TensorLike* operator->() const { return value_; }

 protected:
  friend struct detail::Access;
  TensorArg() = default;

  const TensorLike* value_ = nullptr;
  bool expiring_ = false;
};

/// A tensor, an expression or a C++ number as an argument. It is copied and moved as its base is.
class TensorOrScalar : public TensorArg {
 public:
  TensorOrScalar(const TensorLike& value) : TensorArg(value) {}
  TensorOrScalar(TensorLike&& value) : TensorArg(std::move(value)) {}
  TensorOrScalar(TensorArg value) : TensorArg(std::move(value)) {}
  template <std::convertible_to<Scalar> Number>
  TensorOrScalar(const Number& number) : number_(number) {}

  bool is_number() const { return value_ == nullptr; }
  const Scalar& number() const { return number_; }

 private:
  Scalar number_;
};

/// The base of `Tensor` and of every expression. A function that takes a `const TensorLike&`
/// accepts both. Each method that has a free function of the same name is described there.
class SINTER_API TensorLike {
 public:
  /// False for a default-constructed or moved-from tensor, on which every other method throws.
  bool defined() const { return layout_ != nullptr; }

  // Asking. None of these evaluates.
  DType dtype() const;
  int64_t dim() const;
  int64_t numel() const;
  int64_t size(int64_t dim) const;
  int64_t stride(int64_t dim) const;
  SharedInts sizes() const;
  SharedInts strides() const;
  int64_t storage_offset() const;
  int64_t element_size() const { return sinter::element_size(dtype()); }
  bool is_contiguous(MemoryFormat format = MemoryFormat::Contiguous) const;
  /// The dimensions from outermost to innermost.
  std::vector<int64_t> dim_order() const;
  bool is_evaluated() const;

  // Evaluating and reading.
  Tensor eval() const;

  /// The only element, converted to `T`.
  template <detail::Element T>
  T item() const {
    T value;
    read_item(dtype_of<T>, &value);
    return value;
  }

  /// The elements in row-major order, converted to `T`.
  template <detail::Element T>
  std::vector<T> to_vector() const {
    if constexpr (std::same_as<T, bool>) {
      std::vector<uint8_t> bytes(count_to_read());
      read_elements(DType::Bool, bytes.data());
      return {bytes.begin(), bytes.end()};
    } else {
      std::vector<T> elements(count_to_read());
      read_elements(dtype_of<T>, elements.data());
      return elements;
    }
  }

  /// The first element. `T` is the dtype's C++ type or `void`.
  template <class T>
  const T* data() const {
    return static_cast<const T*>(readable(expected_dtype<T>()));
  }

  // Views. They alias their base, evaluated or not.
  View view(const IntList& sizes) const;
  /// The same bytes as elements of `dtype`, for which the tensor is evaluated. If those have
  /// another size, so has the last dimension.
  View view(DTypeArg dtype) const;
  /// A view if the strides allow one, else a copy.
  View reshape(const IntList& sizes) const;
  View permute(const IntList& dims) const;
  View transpose(int64_t a, int64_t b) const;
  View t() const;
  /// With the last two dimensions swapped.
  View mT() const;
  View slice(int64_t dim = 0, std::optional<int64_t> start = {}, std::optional<int64_t> end = {},
             int64_t step = 1) const;
  View select(int64_t dim, int64_t index) const;
  View narrow(int64_t dim, int64_t start, int64_t length) const;
  View squeeze() const;
  View squeeze(int64_t dim) const;
  View squeeze(const IntList& dims) const;
  View unsqueeze(int64_t dim) const;
  View expand(const IntList& sizes) const;
  View flatten(int64_t first = 0, int64_t last = -1) const;
  View diagonal(int64_t offset = 0, int64_t a = 0, int64_t b = 1) const;
  View unfold(int64_t dim, int64_t size, int64_t step) const;
  View as_strided(const IntList& sizes, const IntList& strides,
                  std::optional<int64_t> offset = {}) const;
  std::vector<Tensor> split(int64_t size, int64_t dim = 0) const;
  std::vector<Tensor> split(const IntList& sizes, int64_t dim = 0) const;
  std::vector<Tensor> chunk(int64_t chunks, int64_t dim = 0) const;
  std::vector<Tensor> unbind(int64_t dim = 0) const;
  View operator[](int64_t index) const;
  /// As Python's `t[...]`: a view, unless an item is a tensor, which makes the result a copy.
  /// Either way, `=` and the compound operators on the temporary write to this tensor.
  View index(const std::vector<TensorIndex>& items, const detail::Statement& statement = {}) const;
  View index(std::initializer_list<TensorIndex> items,
             const detail::Statement& statement = {}) const;
  /// `index` with one item: `t[mask]`, `t[Slice(1, -1)]`.
  View operator[](const detail::FirstIndex& item) const;
  /// `index` with the items as arguments: `t(i, j)`, `t(rows, All)`.
  template <class... Items>
  View operator()(const detail::FirstIndex& first, Items&&... rest) const;
  View real() const;
  View imag() const;

  // Copies.
  Tensor clone(MemoryFormat format = MemoryFormat::Preserve) const;
  /// This very tensor if it has the format already.
  Tensor contiguous(MemoryFormat format = MemoryFormat::Contiguous) const;
  /// This very tensor if it has the dtype already.
  Tensor to(DType dtype) const;
  /// This very tensor if its strides are in the format's order too.
  Tensor to(DType dtype, MemoryFormat format) const;
  Tensor to(MemoryFormat format) const;
  /// The conjugate of `mT()`.
  Tensor mH() const;

  // Reductions, products, random ops, scatters, sorting, structure ops and further views.
#define SINTER_FUNCTION(Result, name, ...) Result name(__VA_ARGS__) const;
#include "products.def"
#include "random.def"
#include "reductions.def"
#include "scatter.def"
#include "sorting.def"
#include "structure.def"
#include "views.def"
#undef SINTER_FUNCTION
  Tensor matmul(TensorArg other) const;
  Tensor matmul(TensorArg other, MatmulMode mode) const;

 protected:
  TensorLike() = default;
  TensorLike(const TensorLike&) = default;
  TensorLike& operator=(const TensorLike&) = default;
  ~TensorLike() = default;

  template <class T>
  static constexpr std::optional<DType> expected_dtype() {
    if constexpr (std::is_void_v<T>)
      return std::nullopt;
    else
      return dtype_of<T>;
  }

  const detail::Layout* layout_ = nullptr;
  detail::Body* body_ = nullptr;   // of an expression: its value, once that is kept
  detail::Step* steps_ = nullptr;  // null in a tensor
  DType dtype_ = DType::Float32;
  uint8_t step_count_ = 0;
  bool owns_layout_ = false;  // otherwise a body keeps it alive
  uint8_t uses_ = 0;          // of a named expression, up to a few

 private:
  friend struct detail::Access;
  friend struct detail::Metadata;

  const void* readable(std::optional<DType> expected) const;
  size_t count_to_read() const;
  void read_item(DType dtype, void* out) const;
  void read_elements(DType dtype, void* out) const;
};

/// The dtype that an arithmetic op on the two would compute in.
SINTER_API DType result_type(const TensorOrScalar& a, const TensorOrScalar& b);

/// Prints as PyTorch does.
SINTER_API std::ostream& operator<<(std::ostream& out, const TensorLike& t);

}  // namespace sinter
