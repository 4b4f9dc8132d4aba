// Making the nodes of a scan (problem/recurrence.hpp). Like graph.hpp, it checks next to nothing.
#pragma once

#include <sinter/tensor.hpp>
#include <span>

#include "graph/storage/trace.hpp"
#include "problem/problem.hpp"
#include "runtime/allocator.hpp"
#include "runtime/counted.hpp"

namespace sinter::graph {

class Siblings;

/// Ask for placeholders, run the body's ops on those, `close`, and ask for the results. All tensors
/// have elements, and each `layout` is dense.
class Recurrence {
 public:
  explicit Recurrence(const char* op);
  ~Recurrence();

  Tensor state(const Tensor& first, LayoutRef layout);
  /// The steps go along dimension 0 of `sequence`.
  Tensor item(const Tensor& sequence, LayoutRef layout);

  const Trace& trace() const { return trace_; }
  /// Whether the body is too large for a graph.
  bool is_too_large() const;

  /// There are two steps or more, and a `next` value for each state so far.
  void close(std::span<const Tensor> next, std::span<const Tensor> outputs, int64_t steps,
             bool reverse);

  /// It has the layout of its placeholder.
  Tensor last(size_t state);
  Tensor stacked(size_t output, size_t dim, LayoutRef layout);

 private:
  Tensor placeholder(problem::Kind kind, const Tensor& operand, LayoutRef layout);
  Tensor result(problem::Kind kind, size_t leaf, size_t dim, LayoutRef layout);

  const char* const op_;
  Trace trace_;
  runtime::PooledVector<Tensor> states_;
  runtime::PooledVector<DType> dtypes_;  // of the leaves of `node_`
  Tensor node_;
  Ref<Siblings> siblings_;
};

/// Thrown through the body of a scan by an op that needs the values of a step. The scan then calls
/// its body for each step.
struct NeedsEachStep {};

/// Whether `t` follows from the arguments of a body that is being traced, and so has no values.
bool is_open(const Tensor& t);

/// Call before reading an operand's values for work that is no kernel.
void need_values_of(const Tensor& operand);

/// Throws if this thread is in the body of a scan.
void check_can_draw();

}  // namespace sinter::graph
