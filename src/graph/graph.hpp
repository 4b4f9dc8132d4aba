// What the tensor functions are built from. These check nothing that is not said here: the caller
// has applied PyTorch's rules. `op` names the user's call in errors and must be a literal.
#pragma once

#include <functional>
#include <sinter/tensor.hpp>
#include <span>
#include <vector>

#include "kernel/program.hpp"
#include "problem/procedure.hpp"
#include "rules/layout.hpp"

/// What a tensor or an expression says of itself, with no check and no call.
struct sinter::detail::Metadata {
  static bool is_expression(const TensorLike& t) { return t.steps_ != nullptr; }
  static const Layout* layout(const TensorLike& t) { return t.layout_; }
  static DType dtype(const TensorLike& t) { return t.dtype_; }
};

namespace sinter::graph {

[[noreturn]] void fail_as_undefined(const char* op);

/// Throws, naming `op`, if `t` is not defined.
inline const Layout& layout_of(const char* op, const TensorLike& t) {
  if (!t.defined()) [[unlikely]]
    fail_as_undefined(op);
  return *detail::Metadata::layout(t);
}

/// The elements of `t`'s dtype that its storage holds.
int64_t storage_size(const Tensor& t);
bool is_writable(const Tensor& t);
/// False for an expression.
bool is_mapped(const TensorLike& t);

/// Whether `t` is evaluated, or is computed element for element from evaluated tensors that have
/// its sizes and strides. Any view of it can then be computed in a kernel.
bool is_plain_map(const Tensor& t);

/// New, uninitialized memory. Every tensor's storage is made here, at once or when it is computed.
Tensor allocate(const char* op, LayoutRef layout, DType dtype);

/// When borrowed memory can change without our seeing it.
enum class Changes {
  AnyTime,
  OnceUnheld,  ///< when the last Tensor that shows it has gone, as a mapped file may
};

struct Borrowed {
  void* first;
  bool writable;
  Changes changes;
  std::function<void()> release;  ///< called once, when nothing needs the memory; may be empty
};
Tensor borrow(Borrowed memory, LayoutRef layout, DType dtype);

/// Other metadata over the storage of `base`; `offset` counts elements of `dtype` from the
/// storage's start. Unless the storage is evaluated, `dtype` is the base's own or that of a complex
/// base's parts.
Tensor alias(const Tensor& base, LayoutRef layout, int64_t offset, DType dtype);

/// An alias that takes the place of `base`, from the storage's start and in its own dtype.
Tensor with_other_layout(Tensor&& base, LayoutRef layout);

/// An alias that shows only elements of `base`, which may be an expression.
View view_of(const TensorLike& base, const Layout& layout, int64_t offset, DType dtype);

/// Call before making an alias that may show other elements of the storage than `base` does.
void ready_whole_storage(const Tensor& base);

/// Call when a view's values depend on where the elements of `t` lie in memory.
void note_view_of_memory(const Tensor& t);

/// `t`, or a tensor with its values that must not be written, and spares it a copy: a piece of an
/// expression that is read again and again needs no memory of its own.
Tensor for_reading(Tensor t);

/// A result that reads exposed memory is evaluated as it becomes a Tensor. While a Composite lives
/// on this thread that waits, so that an op made of other ops is still one kernel.
class Composite {
 public:
  Composite();
  ~Composite();
  Composite(const Composite&) = delete;
  Composite& operator=(const Composite&) = delete;

  /// Passes the op's result on; the outermost Composite evaluates it if it reads exposed memory.
  Tensor finish(Tensor result) const;
  void finish(std::initializer_list<Tensor> results) const {
    finish(std::span(results.begin(), results.size()));
  }
  void finish(std::span<const Tensor> results) const;
};

// The functions from here to `scatter` compute nothing. A `layout` is the result's, and is dense.

/// `source`, broadcast to the layout's sizes and converted to `dtype`. A temporary is left
/// undefined, so ask it for its metadata first.
Tensor copy(TensorOrScalar&& source, LayoutRef layout, DType dtype);

/// Int64, and each element is its own offset in the storage. It takes no memory in a kernel.
Tensor positions(LayoutRef layout);

/// Combines the dimensions whose bits are set in `dims`; there may be none. `x` has
/// elements. The result is contiguous, keeps them with size 1, and has the dtype of `x`, which is
/// not a half type. Complex has only sums, and Bool only Min and Max.
Tensor reduce(const Tensor& x, kernel::Combine combine, uint64_t dims);

/// The sum of `a * b` over `dims`, as tensor/contraction.hpp describes it. The factors are both
/// Float32, Float64, Int32 or Int64. If `is_free`, its bits may differ between CPUs.
Tensor contract(const char* op, const Tensor& a, const Tensor& b, uint64_t dims, LayoutRef layout,
                bool is_free);

/// The procedure of the sound `job` on each core of the operands, which has the dimensions `dims`.
/// The operands have elements and the result's rank. A matrix that the procedure cannot take is a
/// ValueError kept with the result.
Tensor procedure(const char* op, const problem::Job& job, std::span<const Tensor> operands,
                 uint64_t dims, LayoutRef layout);

/// `parts` have elements, one dtype and the result's sizes, except along `dim`. Past kMaxFusedParts
/// they are copied at once, except in the body of a scan.
inline constexpr size_t kMaxFusedParts = 16;
Tensor concatenate(std::span<const Tensor> parts, size_t dim, LayoutRef layout);

/// Where a lookup takes one of its source's coordinates from.
struct Coordinate {
  size_t dim = 0;  ///< Without an index: this dimension of the result, which is no longer than the
                   ///< source's. With one: the dimension that an error names.
  Tensor index;    ///< integers that broadcast to the result's sizes
};
/// One Coordinate for each dimension of `source`, which has elements if the result has. An index
/// out of range is an IndexError kept with the result. With `wrap`, negative ones count from the
/// end.
Tensor lookup(const char* op, const Tensor& source, std::span<const Coordinate> coordinates,
              bool wrap, LayoutRef layout);

/// What a scatter does: each of `values`, in row-major order, is combined into the element that the
/// coordinates name. An index out of range is an IndexError, as in a lookup.
struct Updates {
  Tensor values;  ///< of the base's dtype, and with elements
  /// One for each dimension of the base, with `values` in the place of a lookup's result.
  std::span<const Coordinate> coordinates;
  kernel::Combine combine;  ///< Replace, or one that `reduce` takes for the dtype
  bool wrap;
};
/// `base` has elements, and broadcasts to the layout's sizes.
Tensor scatter(const char* op, const Tensor& base, const Updates& updates, LayoutRef layout);
/// In place, and checked as `write` is.
void scatter_into(const char* op, const Tensor& destination, const Updates& updates);

/// For an op that needs no element of some operands, because they or its `result` have none: that
/// result, or one like it that has their fault. An operand that can have one is evaluated.
Tensor with_fault_of(Tensor result, std::initializer_list<TensorArg> unread);
/// The same for a write.
void throw_fault_of(const TensorOrScalar& unread);

/// Throws unless each element of `destination` can be written on its own.
void check_destination(const char* op, const Tensor& destination);

/// Writes `source`, converted to the destination's dtype. Throws if it does not broadcast to the
/// destination, or if that is read-only or overlaps itself. On any error nothing is written.
void write(const char* op, const Tensor& destination, TensorOrScalar&& source);

}  // namespace sinter::graph
