#include "graph/storage/node.hpp"

#include <algorithm>

#include "ops/ops.hpp"
#include "support/tuning.hpp"

namespace sinter::graph {
namespace {

// A kernel has 64 fault bits, so a batch of results, which weighs at most 512, seldom needs two.
constexpr int kWeightOfFault = 8;

size_t allocation_size(int capacity) { return sizeof(Node) + capacity * sizeof(Step); }

void add_input(Node& node, const Body& body) {
  Storage& storage = *body.storage;
  Load& load = node.load;
  if (storage.is_pending()) {
    const Locked guard(storage.lock);
    if (const Node* inner = storage.node.get()) {
      load.weight += inner->load.weight;
      load.depth = std::max(load.depth, inner->load.depth + 1);
      load.inputs += inner->load.inputs;
      load.input_bytes += inner->load.input_bytes;
      load.source_elements += inner->load.source_elements;
      node.reads_exposed |= inner->reads_exposed;
      node.can_fault |= inner->can_fault;
      return;
    }
  }
  ++load.inputs;
  load.input_bytes += static_cast<double>(storage.bytes);
  load.source_elements += static_cast<double>(
      std::min(body.layout->numel, body.layout->highest - body.layout->lowest + 1));
  node.reads_exposed |= storage.can_change_unseen();
  node.can_fault |= storage.fault != nullptr;
}

}  // namespace

bool Node::is_oversized() const {
  return static_cast<double>(layout->numel) >
         std::max(tuning::kOversizedFactor * load.source_elements, tuning::kLeastOversized);
}

int own_weight(const Node& node) {
  int weight = node.recipe.kind == problem::Kind::Lookup ? kWeightOfFault : 0;
  for (const Step& step : node.steps())
    weight += step.code.can_fault ? kWeightOfFault
                                  : step.code.op != Op::leaf && step.code.op != Op::number;
  return std::max(weight, 1);
}

// Releasing a token can end the node under it. That one waits in a list, so a chain takes no stack.
void destroy(const Node* node) {
  [[gnu::tls_model("initial-exec")]] static thread_local const Node* dead = nullptr;
  [[gnu::tls_model("initial-exec")]] static thread_local bool burying = false;
  node->next_dead = std::exchange(dead, node);
  if (std::exchange(burying, true)) return;
  while (dead) {
    node = std::exchange(dead, dead->next_dead);
    for (const Step& step : node->steps())
      if (step.code.op == Op::leaf) release(step.token);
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

NodeMaker::NodeMaker(const char* op, const problem::Recipe& recipe, LayoutRef layout, int capacity)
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

NodeRef NodeMaker::finish() {
  const std::span<const Step> steps = node_->steps();
  node_->load = {.weight = own_weight(*node_), .depth = 1};
  node_->can_fault = node_->recipe.kind == problem::Kind::Lookup;
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    node_->can_fault |= step->code.can_fault;
    const auto is_same = [&](const Step& other) {
      return other.code.op == Op::leaf && other.token.body == step->token.body &&
             other.token.version == step->token.version;
    };
    if (step->code.op == Op::leaf && std::none_of(steps.begin(), step, is_same))
      add_input(*node_, resolve(step->token));
  }
  if (node_->load.source_elements == 0)
    node_->load.source_elements = static_cast<double>(node_->layout->numel);
  return std::move(owner_);
}

}  // namespace sinter::graph
