#include "graph/storage/trace.hpp"

#include <atomic>

#include "graph/storage/node.hpp"
#include "problem/recurrence.hpp"
#include "problem/sum_order.hpp"
#include "support/check.hpp"
#include "support/tuning.hpp"

namespace sinter::graph {
namespace {

using problem::Kind;

// A budget cannot cut a body, which therefore counts for little: just enough to bound a problem.
constexpr int64_t kOpsToAWeight = 16;

std::atomic<uint64_t> last_serial{0};

// The innermost trace at one of `levels`, or null.
const Trace* trace_at(uint64_t levels) {
  const Trace* trace = Trace::innermost;
  while (trace && trace->level >= static_cast<int>(std::bit_width(levels))) trace = trace->outer;
  return trace;
}

}  // namespace

Trace::Trace() : outer(innermost), level(outer ? outer->level + 1 : 0), serial(++last_serial) {
  SINTER_CHECK(level < problem::kMaxLevels, LimitError,
               "scan: more than {} scans are nested; write the outer ones as plain loops",
               problem::kMaxLevels);
  innermost = this;
}

int note_in_trace(Node& node, int weight) {
  const problem::Recipe& recipe = node.recipe;
  const uint64_t own = uint64_t{1} << Trace::innermost->level;
  if (recipe.kind >= Kind::State)
    node.levels = problem::is_result(recipe.kind) ? node.levels & ~own : node.levels | own;
  if (!node.levels) return weight;
  node.trace = trace_at(node.levels)->serial;
  for (Trace* trace = Trace::innermost; trace; trace = trace->outer) {
    trace->weight += weight;
    trace->minds_order |=
        recipe.kind == Kind::Reduce && problem::order_matters(recipe.dtype, recipe.combine);
    trace->minds_strides |= recipe.order == problem::ProductOrder::Dealt;
  }
  if (recipe.kind != Kind::Recurrence) return 0;
  return static_cast<int>(tuning::kWorthKeeping + 1 + Trace::innermost->weight / kOpsToAWeight);
}

void check_still_open(const Node& node) {
  const Trace* trace = trace_at(node.levels);
  SINTER_CHECK(
      trace && trace->serial == node.trace, ValueError,
      "scan: a tensor of sizes {} was made in the body from its state or items, and has no "
      "value outside it or on another thread; return it as an output",
      node.layout->sizes);
}

void fail_to_read_open() {
  fail<ValueError>(
      "scan: a tensor that follows from the state or the items has no value to read or to write "
      "out, as the body is not called for each step; choose with where(), or return it as an "
      "output");
}

void fail_to_write_in_body(const char* op) {
  fail<ValueError>(
      "{}: the body of a scan cannot write to a tensor, as it is not called for each step; make a "
      "new tensor, as in `y = y + x`, and return it as the state or as an output",
      op);
}

}  // namespace sinter::graph
