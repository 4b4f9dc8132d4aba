// Fourier transforms of contiguous complex signals.
//
// The length alone chooses the method, and so the bits:
//
//   short   the signals lie in vector lanes, and go through Cooley and Tukey's passes
//   long    a signal is a matrix, whose columns and then rows are short signals
//   others  a length with a large prime factor becomes a convolution, by Bluestein's chirp
#pragma once

#include <memory>
#include <sinter/dtype.hpp>
#include <vector>

#include "interpreter/lanes.hpp"
#include "runtime/allocator.hpp"

namespace sinter::procedure {

/// Signals that are transformed together. Each list has an address for every lane.
struct Signals {
  void* const* from;
  void* const* to;  ///< may be `from` only for short ones
  int count;
};

class Transform {
 public:
  /// One of the calling thread's recent ones, if it can.
  static std::shared_ptr<const Transform> of(DType real, int64_t length, bool is_inverse);

  virtual ~Transform() = default;

  /// How many signals it takes at once, and the scratch that it needs for them.
  virtual int width() const = 0;
  virtual int64_t scratch_bytes() const = 0;
  /// `threads` may share a long signal.
  virtual void run(const Signals& signals, double scale, int threads, char* scratch) const = 0;

  /// With these, `LaneLoops::untangle` serves a real signal of twice the length. They are made
  /// when they are first asked for, by the thread that has made the transform.
  const void* untangling() const;
  int64_t table_bytes() const { return table_bytes_; }

 protected:
  Transform(DType real, int64_t length, bool is_inverse);

  int64_t complex_bytes() const { return 2 * element_size(real_); }
  /// It lives as long as the transform.
  char* new_table(int64_t bytes) const;
  void count_tables_of(const Transform& part) { table_bytes_ += part.table_bytes_; }

  const DType real_;
  const int64_t length_;
  const bool is_inverse_;
  const interpreter::LaneLoops& loops_;

 private:
  mutable std::vector<runtime::Buffer> tables_;
  mutable int64_t table_bytes_ = 0;
  mutable char* untangling_ = nullptr;
};

}  // namespace sinter::procedure
