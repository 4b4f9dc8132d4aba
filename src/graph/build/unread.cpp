// An op that needs no element of an operand runs no kernel on it, and must pass its fault on all
// the same.
#include <cstring>

#include "graph/build/access.hpp"
#include "graph/evaluate/evaluate.hpp"

namespace sinter::graph {
namespace {

std::exception_ptr fault_of(Storage& storage) {
  if (const NodeRef node = storage.pending_node(); node && !node->can_fault) return nullptr;
  evaluate(storage);
  return storage.fault;
}

std::exception_ptr fault_of(const TensorLike& t) {
  const Tensor tensor = Access::is_expression(t) ? pending_tensor(t) : Tensor(t);
  return fault_of(*Access::body(tensor).storage);
}

Tensor faulty(LayoutRef layout, DType dtype, std::exception_ptr fault) {
  Ref<Storage> storage = evaluated_storage(bytes_of(*layout, dtype));
  std::memset(storage->data, 0, storage->bytes);
  storage->fault = std::move(fault);
  return Access::adopt(new Body(std::move(storage), std::move(layout), 0, dtype));
}

}  // namespace

Tensor empty_result(const Node& node) {
  std::exception_ptr fault;
  for (const Step& step : node.steps())
    if (!fault && step.code.op == Op::leaf) fault = fault_of(*resolve(step.token).storage);
  return fault ? faulty(node.layout, node.recipe.dtype, std::move(fault))
               : allocate(node.op, node.layout, node.recipe.dtype);
}

Tensor with_fault_of(Tensor result, std::initializer_list<TensorArg> unread) {
  for (const TensorArg& operand : unread)
    if (std::exception_ptr fault = fault_of(*operand))
      return faulty(LayoutRef(Access::layout(result)), Access::dtype(result), std::move(fault));
  return result;
}

void throw_fault_of(const TensorOrScalar& unread) {
  if (unread.is_number()) return;
  if (const std::exception_ptr fault = fault_of(*unread)) std::rethrow_exception(fault);
}

}  // namespace sinter::graph
