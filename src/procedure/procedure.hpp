// Running a procedure (problem/procedure.hpp) on a batch.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "problem/procedure.hpp"
#include "product/dims.hpp"
#include "runtime/launch.hpp"

namespace sinter::procedure {

using problem::Job;
using problem::Procedure;
using problem::Sides;

struct Operand {
  runtime::Binding address;
  int64_t row_stride = 0, column_stride = 0;
};

struct Call {
  Job job;
  Operand first, second;
  runtime::Binding result;
  /// Outermost first. `left` is the first operand's stride, and `right` the second's.
  std::vector<product::Dim> dims;
  /// The batch may be a box within a larger one, of these sizes, and begin at that argument's
  /// place.
  std::vector<int64_t> whole_sizes{};
  int first_place = 0;

  // Set by `seal`.
  product::Dims batch{};
  double nanoseconds = 0;
};

/// The least of the places at which threads have met a core that fails.
class FirstFailure {
 public:
  void note(int64_t place) {
    for (int64_t known = least_; place < known && !least_.compare_exchange_weak(known, place);) {
    }
  }
  std::optional<int64_t> place() const {
    return least_ < INT64_MAX ? std::optional<int64_t>(least_) : std::nullopt;
  }

 private:
  std::atomic<int64_t> least_ = INT64_MAX;
};

/// Call when the other fields are set, and whenever their numbers have changed.
void seal(Call& call);

/// An estimate for one core.
double time_of(const Job& job);

/// Its fault is the row-major place, in the whole batch, of the first core that fails. Returns
/// whether it was a call of LAPACK, which it has then counted.
bool run(const Call& call, const uint64_t* arguments, runtime::Faults& faults);

/// A line for `explain`.
std::string to_text(const Call& call, const std::function<std::string(int)>& name_of_argument);

}  // namespace sinter::procedure
