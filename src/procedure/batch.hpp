// One run of a procedure: where its cores lie, and how they are moved.
#pragma once

#include "procedure/procedure.hpp"

namespace sinter::procedure {

/// A core in memory. Strides count elements.
struct Core {
  const char* first;
  Sides sides;
  int64_t row_stride, column_stride;
};

/// Copies it to a column-major place, whose columns are `pitch` elements apart.
void copy_core(const Core& from, int64_t element_size, char* to, int64_t pitch);

class Batch {
 public:
  Batch(const Call& call, const uint64_t* arguments) : call_(call), arguments_(arguments) {}

  const Job& job() const { return call_.job; }
  int64_t count() const { return call_.batch.count(); }
  /// How many are worth using.
  int threads() const;

  Core first(int64_t item) const;
  Core second(int64_t item) const;
  char* result(int64_t item) const;

  /// The addresses of `lanes` items from `item` on. Beyond the last, that one comes again.
  void list_first(int64_t item, int lanes, void** addresses) const;
  void list_second(int64_t item, int lanes, void** addresses) const;
  void list_result(int64_t item, int lanes, void** addresses) const;

  FirstFailure failure;

 private:
  char* address(const runtime::Binding& base, product::Side side, DType dtype, int64_t item) const;
  void list(const runtime::Binding& base, product::Side side, DType dtype, int64_t item, int lanes,
            void** addresses) const;

  const Call& call_;
  const uint64_t* const arguments_;
};

// The three ways to run one, each in a file of its own.
void transform_signals(Batch& batch);
void solve_in_lanes(Batch& batch);
void call_lapack(Batch& batch);

}  // namespace sinter::procedure
