#include "graph/storage/node.hpp"

#include <algorithm>

#include "graph/storage/trace.hpp"
#include "ops/ops.hpp"
#include "problem/recurrence.hpp"
#include "support/recent.hpp"
#include "support/tuning.hpp"

namespace sinter::graph {
namespace {

// A kernel has 64 fault bits, so a batch of results, which weighs at most 512, seldom needs two.
constexpr int kWeightOfFault = 8;

size_t allocation_size(int capacity) { return sizeof(Node) + capacity * sizeof(Step); }

// Running totals over the nodes that a thread makes.
struct Made {
  int64_t weight = 0, inputs = 0, bytes = 0;
  uint64_t signature = 0;
};
[[gnu::tls_model("initial-exec")]] thread_local Made made;

// Returns whether it is an input: one that has memory.
bool add_operand(Node& node, const Body& body) {
  Storage& storage = *body.storage;
  if (storage.is_pending()) {
    const Locked guard(storage.lock);
    if (const Node* inner = storage.node.get()) {
      if (inner->levels) check_still_open(*inner);
      node.levels |= inner->levels;
      node.load.join(inner->load);
      node.reads_exposed |= inner->reads_exposed;
      node.can_fault |= inner->can_fault;
      return false;
    }
  }
  node.own_bytes += std::min<int64_t>(storage.bytes, INT32_MAX);
  node.load.largest_input = std::max(node.load.largest_input, storage.bytes);
  node.load.source_elements += static_cast<double>(
      std::min(body.layout->numel, body.layout->highest - body.layout->lowest + 1));
  node.reads_exposed |= storage.can_change_unseen();
  node.can_fault |= storage.fault != nullptr;
  return true;
}

bool has_indices(const Node& node) {
  return node.recipe.kind == problem::Kind::Lookup || node.recipe.kind == problem::Kind::Scatter;
}

bool has_token(std::span<const Step> steps, Token token) {
  for (const Step& step : steps)
    if (step.code.op == Op::leaf && step.token.body == token.body &&
        step.token.version == token.version)
      return true;
  return false;
}

// It has 16 bits for each of the last four nodes, and is never 0.
uint64_t next_signature(uint64_t hash_of_ops) {
  return made.signature = made.signature << 16 | hash_of_ops * 0x9e3779b97f4a7c15 >> 48 | 1;
}

}  // namespace

bool Node::takes_no_memory() const {
  if (problem::is_result(recipe.kind)) return false;
  return load.largest_input == 0 ||
         static_cast<double>(layout->numel) >
             std::max(tuning::kOversizedFactor * load.source_elements, tuning::kLeastOversized);
}

Body* Node::cloned_body() const {
  if (recipe.kind != problem::Kind::Map || step_count != 1 || steps()[0].code.op != Op::leaf)
    return nullptr;
  Body* body = steps()[0].token.body;
  const bool is_alike = body->dtype == recipe.dtype && body->layout->sizes == layout->sizes &&
                        body->layout->strides == layout->strides;
  return is_alike ? body : nullptr;
}

int64_t bytes_under_nodes() { return made.bytes; }

// Releasing a token can end the node under it. That one waits in a list, so a chain takes no stack.
[[gnu::flatten]] void destroy(const Node* node) {
  [[gnu::tls_model("initial-exec")]] static thread_local const Node* dead = nullptr;
  [[gnu::tls_model("initial-exec")]] static thread_local bool burying = false;
  node->next_dead = std::exchange(dead, node);
  if (std::exchange(burying, true)) return;
  while (dead) {
    node = std::exchange(dead, dead->next_dead);
    for (const Step& step : node->steps())
      if (step.code.op == Op::leaf) release(step.token);
    made.bytes = std::max<int64_t>(made.bytes - node->own_bytes, 0);
    const size_t size = allocation_size(node->capacity);
    node->~Node();
    runtime::deallocate(const_cast<Node*>(node), size);
  }
  burying = false;
}

void put_number(Step& step, const Scalar& number, DType dtype) {
  [[gnu::tls_model("initial-exec")]] static thread_local uint64_t serial = 0;
  put_code(step, Op::number, 0, dtype);
  ops::number_bits(number, dtype, step.bits);
  if (!is_complex(dtype)) step.bits[1] = ++serial;
}

[[gnu::flatten]] NodeMaker::NodeMaker(const char* op, const problem::Recipe& recipe,
                                      LayoutRef layout, int capacity)
    : node_(new(runtime::allocate(allocation_size(capacity))) Node), owner_(NodeRef::adopt(node_)) {
  node_->recipe = recipe;
  node_->layout = std::move(layout);
  node_->op = op;
  node_->capacity = capacity;
}

void NodeMaker::add_leaf(Body& body) {
  put_leaf(*room(), take_token(body));
  added(1);
}

[[gnu::flatten]] NodeRef NodeMaker::finish() {
  Node& node = *node_;
  const std::span<const Step> steps = node.steps();
  node.load.depth = 1;
  node.own_bytes = kBytesOfANode;
  node.can_fault = has_indices(node) || can_fail(node.recipe);
  int inputs = 0, weight = node.can_fault ? kWeightOfFault : 0;
  auto hash = static_cast<uint64_t>(node.recipe.kind);
  for (size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    hash = mix(hash, static_cast<uint64_t>(step.code.op));
    if (step.code.op == Op::leaf) {
      if (!has_token(steps.first(i), step.token)) inputs += add_operand(node, resolve(step.token));
    } else if (step.code.can_fault) {
      node.can_fault = true;
      weight += kWeightOfFault;
    } else {
      weight += step.code.op != Op::number;
    }
  }
  node.weight = std::max(weight, 1);
  if (node.levels || node.recipe.kind >= problem::Kind::State) [[unlikely]] {
    node.weight = note_in_trace(node, node.weight);
    node.load.depth -= node.levels != 0;
  }
  node.load.weight.add(node.weight, made.weight);
  node.load.inputs.add(inputs, made.inputs);
  node.signature = next_signature(hash);
  made.bytes += node.own_bytes;
  if (node.load.source_elements == 0 || node.recipe.kind == problem::Kind::Stacked)
    node.load.source_elements += static_cast<double>(node.layout->numel);
  return std::move(owner_);
}

}  // namespace sinter::graph
