// Runs statements, and notes all that a user could see of them.
#pragma once

#include <string>
#include <vector>

#include "differential/variables.hpp"

namespace sinter::test {

enum class Way {
  /// Each result is evaluated at once, on one thread and on the scalar reference. Wherever strides
  /// cannot matter, the op sees contiguous copies, and elements are put in their places by hand.
  OpByOp,
  Interpreter,
  Jit,
  /// No kernel runs: results have their dtypes, sizes and strides, and no values.
  Dry,
};

struct Outcome {
  enum class Status { Done, Skipped, Threw, Broke };

  Status status = Status::Done;
  std::string message{};  ///< of the exception, which need not be the same each way
  /// Of the result, or of what was read.
  DType dtype{};
  Ints sizes{}, strides{};
  std::string elements{};
};

/// How `actual` is wrong, or nothing.
std::string difference(const Outcome& expected, const Outcome& actual);

/// It sets up the whole process for its way, so only one may live at a time.
class Machine {
 public:
  /// A statement whose result would have more than `most_elements` throws.
  Machine(Way way, int64_t most_elements);
  ~Machine();
  Machine(const Machine&) = delete;

  /// Skips a statement whose variables are gone, or whose effect would not be defined.
  Outcome run(const Statement& statement);

  /// Null if the variable is gone. For its metadata only.
  const TensorLike* find(int variable) const { return variables_.find(variable); }
  bool is_expression(int variable) const { return variables_.is_expression(variable); }

 private:
  using Tensors = Variables::Tensors;

  bool can_run(const Statement& statement) const;
  void perform(const Statement& statement, Outcome& outcome);
  Held compute(const Statement& statement);
  Tensor compute_at_once(const Statement& statement);
  void write_at_once(const Statement& statement);
  void perform_scan(const Statement& statement);
  void check_size(const TensorLike& result) const;

  Way way_;
  int64_t most_elements_;
  Variables variables_;
};

}  // namespace sinter::test
