// A pending value: a recipe and its steps, whose leaves hold tokens.
#pragma once

#include <bit>
#include <cstddef>
#include <cstring>
#include <sinter/scalar.hpp>
#include <span>

#include "graph/storage/load.hpp"
#include "graph/storage/tokens.hpp"
#include "problem/problem.hpp"

namespace sinter::graph {

using detail::Op;
using detail::Step;

/// Immutable once it is shared.
struct Node : Counted {
  problem::Recipe recipe;
  LayoutRef layout;  ///< dense
  const char* op;
  runtime::PooledVector<uint8_t> named_dims;  ///< the indexed dimensions, as the user counts them
  int step_count = 0, capacity = 0;
  int weight = 0;  ///< its own share of `Load::weight`
  Load load;
  int64_t own_bytes = 0;  ///< its share of `bytes_under_nodes`
  /// A hash of its ops and of those of the few nodes that were made before it. In a loop, it comes
  /// again in each iteration.
  uint64_t signature = 0;
  /// A bit for each level at which it is open (problem/recurrence.hpp), and the serial number of
  /// the deepest one's Trace.
  uint64_t levels = 0, trace = 0;
  bool reads_exposed = false;
  bool can_fault = false;
  mutable const Node* next_dead = nullptr;

  std::span<const Step> steps() const {
    return {reinterpret_cast<const Step*>(this + 1), static_cast<size_t>(step_count)};
  }
  int64_t bytes() const { return bytes_of(*layout, recipe.dtype); }
  /// Whether, while pending, it takes next to none for its size: it comes from factories alone, or
  /// a broadcast has made it far larger than its inputs.
  bool takes_no_memory() const;
  /// The body that it copies as it is, strides and all; or null.
  Body* cloned_body() const;
};

using NodeRef = Ref<const Node>;

/// A short one, with its storage and its body.
inline constexpr int64_t kBytesOfANode = 640;

/// The nodes that this thread has made and not ended, with each input as often as it is read.
int64_t bytes_under_nodes();

/// Puts a node together. It owns the tokens of the steps that it is given.
class NodeMaker {
 public:
  NodeMaker(const char* op, const problem::Recipe& recipe, LayoutRef layout, int capacity);

  /// Where the next steps go; `added` then says how many were put there.
  Step* room() { return reinterpret_cast<Step*>(node_ + 1) + node_->step_count; }
  void added(int count) { node_->step_count += count; }
  void add_leaf(Body& body);
  void name_dim(size_t dim) { node_->named_dims.push_back(static_cast<uint8_t>(dim)); }

  NodeRef finish();
  /// Of the finished node, until it is shared.
  void correct(const Load& load) { node_->load = load; }

 private:
  Node* node_;
  NodeRef owner_;
};

// Steps are written and copied word by word. They are read again at once, and a load that spans
// two recent stores has to wait for both to reach the cache.
static_assert(offsetof(detail::StepCode, dtype) == 3 && std::endian::native == std::endian::little);

/// The step `op` on `arity` operands that all have the result's dtype.
inline void put_code(Step& step, Op op, int arity, DType dtype) {
  const uint64_t dtypes =
      static_cast<uint64_t>(dtype) * (0x0101010101 >> 8 * (detail::kMaxArity - arity));
  const uint64_t word = static_cast<uint64_t>(op) | arity << 16 | dtypes << 24;
  std::memcpy(&step.code, &word, sizeof word);
}

inline void put_leaf(Step& step, Token token) {
  put_code(step, Op::leaf, 0, token.body->dtype);
  step.token.body = token.body;
  step.token.version = token.version;
}

void put_number(Step& step, const Scalar& number, DType dtype);

inline void copy_step(Step& to, const Step& from) {
#pragma GCC unroll 3
  for (size_t at = 0; at < sizeof(Step); at += sizeof(uint64_t)) {
    uint64_t word;
    std::memcpy(&word, reinterpret_cast<const char*>(&from) + at, sizeof word);
    asm("" : "+r"(word));  // or the compiler would join the words again
    std::memcpy(reinterpret_cast<char*>(&to) + at, &word, sizeof word);
  }
}

}  // namespace sinter::graph
