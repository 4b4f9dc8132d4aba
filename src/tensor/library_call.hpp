// Work on elements that is no kernel, for stats() and the profile.
#pragma once

#include <functional>
#include <initializer_list>
#include <sinter/tensor.hpp>

#include "graph/recurrence.hpp"
#include "profile/counters.hpp"
#include "profile/span.hpp"

namespace sinter::detail {

/// Counts one library call, and times it while it lives. Make it on the calling thread, around all
/// the shares of the work, and before any operand is read. Kernels that run meanwhile keep their
/// own time.
class LibraryCall {
 public:
  using Operands = std::initializer_list<std::reference_wrapper<const Tensor>>;

  /// The profile shows the dtype of the first operand, and the sizes of all.
  LibraryCall(const char* op, Operands operands) : span_([&] { return label_of(op, operands); }) {
    for (const Tensor& operand : operands) graph::need_values_of(operand);
    count(Counter::LibraryCalls);
  }

 private:
  static profile::Label label_of(const char* op, Operands operands);

  profile::Span span_;
};

}  // namespace sinter::detail
