#include "workloads/workloads.hpp"

namespace workloads {
namespace {

using namespace sinter;

DType dtype_for(bench::Type type) {
  switch (type) {
    case bench::Type::U8: return DType::UInt8;
    case bench::Type::BF16: return DType::BFloat16;
    case bench::Type::F32: return DType::Float32;
    default: return DType::Float64;
  }
}

// Each op becomes a graph node, and the result is a new tensor.
void three_ops(Arrays& in, Arrays& out) {
  const Tensor product = in[0] * in[1];
  const Tensor shifted = product + in[2];
  out[0] = shifted * in[0];
  out[0].eval();
}

}  // namespace

Array::Array(const bench::Spec& spec)
    : Tensor(sinter::empty(spec.shape, dtype_for(spec.type))), memory(data()) {}

void* Array::data() {
  void* first = nullptr;
  write<void>([&](void* lent) { first = lent; });
  return first;
}

Table all() {
  Table table = {WORKLOAD(three_ops)};
  table.merge(standard());
  table.merge(further());
  return table;
}

}  // namespace workloads
