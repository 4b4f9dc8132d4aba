// Runs a long script on one thread, and adds nothing to the library's own work.
#pragma once

#include "differential/variables.hpp"

namespace sinter::test {

enum class Pace {
  AsWritten,
  Stepwise,  ///< with `eval()` after every op
};

class Runner {
 public:
  /// Starts the random stream anew.
  explicit Runner(Pace pace);

  /// The statement must be one that can run. Returns what it has read, if anything.
  Tensor run(const Statement& statement);

 private:
  Pace pace_;
  ThreadLimit one_thread_{1};
  Variables variables_;
};

/// `x.eval()`, as a read.
const Form* read_form();

}  // namespace sinter::test
