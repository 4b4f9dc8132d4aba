// The scans whose bodies this thread is calling, to learn their structure (problem/recurrence.hpp).
#pragma once

#include <cstdint>

namespace sinter::graph {

struct Node;

/// While it lives, it is the thread's innermost one.
struct Trace {
  Trace();
  ~Trace() { innermost = outer; }
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;

  [[gnu::tls_model("initial-exec")]] static constinit inline thread_local Trace* innermost =
      nullptr;

  Trace* const outer;
  const int level;
  const uint64_t serial;  ///< no other has it
  int64_t weight = 0;     ///< of the open nodes that were made meanwhile
  /// Whether one of those has bits that depend on the order of its operand's dimensions, and on
  /// whether that has a stride of 1.
  bool minds_order = false, minds_strides = false;
  bool minds_memory = false;  ///< a view has picked elements of one by their places in memory
};

/// Call on a new node whose `levels` are those of its operands and not all 0, or that belongs to a
/// recurrence. Returns its weight.
int note_in_trace(Node& node, int weight);

/// Throws unless the scan that the open node belongs to is still calling its body on this thread.
void check_still_open(const Node& node);

[[noreturn]] void fail_to_read_open();
[[noreturn]] void fail_to_write_in_body(const char* op);

}  // namespace sinter::graph
