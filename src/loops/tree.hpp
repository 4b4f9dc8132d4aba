// The loop tree: a kernel's loops, and what each computes, keeps, combines and stores. All
// decisions have been made by now, and the program is a plain transcript of it.
#pragma once

#include <string>
#include <vector>

#include "loops/schedule.hpp"

namespace sinter::loops {

struct Statement {
  enum class Does : uint8_t {
    Loop,     ///< runs that loop
    Compute,  ///< that term, from operands that are at hand
    Keep,     ///< writes that term to `buffer`
    Recall,   ///< reads that term from `buffer`
    Combine,  ///< that reduction takes in a term, which a loop that replays has in its buffer
    Collect,  ///< that reduction takes in the total of the loop before this statement
    Store,    ///< that output
    Start,    ///< gives that Carry its first value
    Pass,     ///< that Last hands its value to the next step
  };

  Does does;
  int subject;
  int buffer = -1;
};

/// A loop goes over what the loops around it have left of its axis. The totals that it combines or
/// collects are at hand after it.
struct Loop {
  enum class Kind : uint8_t {
    Serial,
    Vector,
    Folded,  ///< as Traversal::Folded
    Strips,  ///< leaves `step` indices at a time to the loops within
  };

  Kind kind;
  int axis;
  Size step = 1;
  int chunk = -1;   ///< a reduction whose chunk it starts from, in place of the whole axis
  int replay = -1;  ///< a buffer over whose contents it goes instead
  List<Statement> body{};
};

/// Scratch of the running thread, dense along `axes`.
struct Buffer {
  enum class Holds : uint8_t {
    Row,   ///< a value for each index
    Run,   ///< only for those that the strips around it have left of the first axis
    Tile,  ///< a row for each lane of the vector loop
  };

  Holds holds;
  DType dtype;
  List<int> axes;
  Size count;
};

struct Tree {
  Nest nest;
  Schedule schedule;
  std::vector<Loop> loops{};  ///< each before those in it; the first is over the schedule's rows
  std::vector<Buffer> buffers{};

  /// For any statement but a loop.
  int term_of(const Statement& statement) const {
    return statement.does == Statement::Does::Store ? nest.outputs[statement.subject].term
                                                    : statement.subject;
  }
};

/// Schedules the nest, and places each of its terms in the outermost loop that can hold it.
Tree tree_of(Nest nest);

}  // namespace sinter::loops
