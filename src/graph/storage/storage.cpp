#include "graph/storage/storage.hpp"

#include "graph/storage/node.hpp"
#include "graph/storage/siblings.hpp"
#include "graph/storage/summary_list.hpp"
#include "graph/storage/tokens.hpp"
#include "profile/counters.hpp"

namespace sinter::graph {
namespace {

[[gnu::tls_model("initial-exec")]] thread_local int64_t allocated = 0;

[[gnu::noinline]] void unlist(Body& body) {
  // No one else can reach the list of a storage that has one body.
  if (body.storage->references.load(std::memory_order_acquire) == 1) return unlist_if_idle(body);
  const Locked guard(body.storage->lock);
  unlist_if_idle(body);
}

}  // namespace

Storage::Storage(int64_t size) : bytes(size) {}

Storage::~Storage() {
  if (is_summary) forget_summary(*this);
  if (siblings) siblings->forget(*this);
  if (release) (*release)();
}

Ref<const Node> Storage::pending_node() {
  if (!is_pending()) return {};
  const Locked guard(lock);
  return node;
}

[[gnu::noinline, gnu::flatten]] void destroy(Storage* storage) { delete storage; }

Ref<Storage> try_to_share(Storage* storage) {
  int64_t references = storage->references;
  while (references > 0 && !storage->references.compare_exchange_weak(references, references + 1)) {
  }
  return Ref<Storage>::adopt(references > 0 ? storage : nullptr);
}

runtime::Buffer tensor_buffer(int64_t bytes) {
  runtime::Buffer buffer(static_cast<size_t>(bytes));
  if (bytes > 0) count(Counter::BuffersAllocated);
  allocated += bytes;
  return buffer;
}

int64_t bytes_allocated() { return allocated; }

Ref<Storage> evaluated_storage(int64_t bytes) {
  auto storage = Ref<Storage>::adopt(new Storage(bytes));
  storage->buffer = tensor_buffer(bytes);
  storage->data.store(storage->buffer.data(), std::memory_order_relaxed);
  return storage;
}

[[gnu::flatten]] Body* pending_body(Ref<const Node> node) {
  const Node& value = *node;
  auto storage = Ref<Storage>::adopt(new Storage(value.bytes()));
  storage->is_open = value.levels != 0;
  storage->node = std::move(node);
  return new Body(std::move(storage), value.layout, 0, value.recipe.dtype);
}

bool publish(Storage& storage, runtime::Buffer& buffer, std::exception_ptr fault) {
  Ref<const Node> obsolete;
  {
    const Locked guard(storage.lock);
    if (!storage.is_pending()) return false;
    storage.fault = std::move(fault);
    storage.buffer = std::move(buffer);
    storage.data.store(storage.buffer.data(), std::memory_order_release);
    obsolete = std::move(storage.node);
  }
  if (storage.is_summary) forget_summary(storage);
  return true;
}

int64_t bytes_of(const Layout& layout, DType dtype) {
  return layout.numel == 0 ? 0 : (layout.highest + 1) * element_size(dtype);
}

[[gnu::flatten]] void destroy(Body* body) {
  if (body->state.load(std::memory_order_acquire) & Body::kListed) unlist(*body);
  delete body;
}

}  // namespace sinter::graph
