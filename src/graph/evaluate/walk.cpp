#include "graph/evaluate/walk.hpp"

namespace sinter::graph {

Walk::Walk() : space_(std::move(os::PerThread<std::unique_ptr<Space>>::mine())) {
  if (!space_) space_ = std::make_unique<Space>();
  arguments().assign(1, 0);
  flight_.emplace();
}

Walk::~Walk() {
  let_go();
  os::PerThread<std::unique_ptr<Space>>::mine() = std::move(space_);
}

// Dropping the nodes can run a deleter of the user's, so it comes last.
void Walk::let_go() {
  for (const Visit& visit : space_->visits)
    if (visit.claimed) visit.storage->claimed.store(false, std::memory_order_release);
  flight_.reset();
  space_->visits.clear();
  space_->stack.clear();
  space_->held.clear();
  kinds_ = 0;
  space_->sources.clear();
  space_->index.clear();
  space_->source_of_step.clear();
  space_->numbers.clear();
  problem().nodes.clear();
  problem().steps.clear();
  problem().reads.clear();
}

void Walk::start_over() {
  let_go();
  if (blocker_) wait_until([&] { return !blocker_->claimed; });
  blocker_ = {};
  arguments().assign(1, 0);
  flight_.emplace();
}

bool Walk::enter(Storage& storage) {
  if (!storage.is_pending() || node_of(storage) >= 0) return true;
  const Locked guard(storage.lock);
  if (storage.node && storage.claimed) {
    blocker_ = Ref(&storage);
    return false;
  }
  if (storage.node) space_->stack.push_back({&storage, storage.node, 0});
  return true;
}

bool Walk::add(Storage& root) { return enter(root) && descend(); }

bool Walk::add(const NodeRef& root) {
  space_->stack.push_back({nullptr, root, 0});
  return descend();
}

[[gnu::flatten]] bool Walk::descend() {
  std::vector<Frame>& stack = space_->stack;
  while (!stack.empty()) {
    Frame& frame = stack.back();
    const std::span<const Step> steps = frame.node->steps();
    if (frame.next_step == steps.size()) {
      if (!record(frame)) return false;
      stack.pop_back();
    } else if (const Step& step = steps[frame.next_step++];
               step.code.op == Op::leaf && !enter(*step.token.body->storage)) {
      return false;
    }
  }
  problem().input_arguments = std::ssize(arguments());
  return true;
}

bool Walk::record(Frame& frame) {
  const Node& node = *frame.node;
  kinds_ |= 1U << static_cast<int>(node.recipe.kind);
  problem().nodes.push_back({node.recipe, node.layout.get(),
                             static_cast<int32_t>(problem().steps.size()),
                             static_cast<int16_t>(node.step_count), problem::Role::Inner});
  for (const Step& step : node.steps()) {
    int source = -1;
    if (step.code.op == Op::leaf) {
      Body& body = *step.token.body;
      const int inner = node_of(*body.storage);
      // If it has been computed meanwhile it may have been written too, and an heir of that write
      // means the new values.
      if (inner >= 0 && !body.storage->is_pending()) return false;
      source = source_for(inner >= 0 ? body : resolve(step.token), inner);
    }
    space_->source_of_step.push_back(source);
    problem().steps.push_back({step.code, source >= 0                  ? sources()[source].read
                                          : step.code.op == Op::number ? argument_for(step)
                                                                       : 0});
  }
  if (frame.storage) space_->index.add(*frame.storage).node = size();
  space_->visits.push_back({frame.storage, std::move(frame.node)});
  return true;
}

// Bodies that show the same elements in the same way share a Read.
int Walk::source_for(Body& body, int node) {
  int& last = space_->index.add(*body.storage).last_source;
  std::vector<problem::Read>& reads = problem().reads;
  int read = static_cast<int>(reads.size());
  for (int i = last; i >= 0; i = sources()[i].previous) {
    Source& other = sources()[i];
    if (other.body == &body) return ++other.tokens, i;
    if (other.body->offset == body.offset && other.body->layout.get() == body.layout.get() &&
        other.body->dtype == body.dtype && reads[other.read].node == node)
      read = other.read;
  }
  sources().push_back({&body, read, last, 1});
  last = static_cast<int>(sources().size()) - 1;
  if (read < std::ssize(reads)) return last;
  reads.push_back({body.layout.get(), node < 0 ? 0 : body.offset, node,
                   static_cast<int16_t>(node < 0 ? arguments().size() : 0), body.dtype, -1});
  if (node < 0) arguments().push_back(reinterpret_cast<uintptr_t>(body.first()));
  return last;
}

int Walk::argument_for(const Step& number) {
  for (const auto& [other, argument] : space_->numbers)
    if (is_same_number(*other, number)) return argument;
  space_->numbers.emplace_back(&number, static_cast<int>(arguments().size()));
  arguments().push_back(number.bits[0]);
  if (is_complex(number.code.dtype)) arguments().push_back(number.bits[1]);
  return space_->numbers.back().second;
}

bool Walk::claim(int node) {
  Visit& visited = visit(node);
  if (visited.claimed) return true;
  Storage& storage = *visited.storage;
  const Locked guard(storage.lock);
  if (storage.node.get() != visited.node.get() || storage.claimed) {
    blocker_ = Ref(&storage);
    return false;
  }
  storage.claimed.store(true, std::memory_order_relaxed);
  // One reference is the storage's and one is this walk's.
  visited.exclusive = visited.node->references.load() == 2;
  return visited.claimed = true;
}

// The storage's count is read last: another holder could pass from a body to a new one meanwhile.
bool Walk::holds_alone(const Storage& storage) const {
  int64_t bodies = 0;
  for (int i = space_->index.find(storage).last_source; i >= 0; i = space_->sources[i].previous) {
    const Source& source = space_->sources[i];
    if ((source.body->state.load() & Body::kAlive) != static_cast<uint64_t>(source.tokens))
      return false;
    ++bodies;
  }
  switch_point();
  return storage.references.load() == bodies;
}

void Walk::narrow_flight() {
  uint64_t bits = 0;
  for (const Source& source : sources()) bits |= Flight::bit_of(source.body->storage.get());
  flight_->narrow(bits);
}

}  // namespace sinter::graph
