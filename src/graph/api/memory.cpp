// The user's ways to a tensor's elements, and what exposing its memory means.
#include <cstring>

#include "graph/build/access.hpp"
#include "graph/build/reuse.hpp"
#include "graph/evaluate/evaluate.hpp"
#include "graph/storage/strided.hpp"
#include "graph/write/settle.hpp"
#include "ops/ops.hpp"
#include "support/check.hpp"
#include "support/tuning.hpp"

namespace sinter {
namespace {

using graph::Access;
using graph::Body;
using graph::Storage;

// Reading a small part of a pending tensor larger than this does not compute the rest.
constexpr int64_t kLargePending = 64 << 20;
constexpr int64_t kMaxVectorElements = int64_t{1} << 36;

void check_pointer_type(const char* op, const TensorLike& t, std::optional<DType> expected) {
  graph::layout_of(op, t);
  SINTER_CHECK(!expected || *expected == t.dtype(), TypeError,
               "{}: asked for {} elements of a {} tensor; convert it with to() or ask for void", op,
               expected.value_or(DType::Bool), t.dtype());
}

Tensor evaluated_for_reading(const TensorLike& t) {
  Tensor tensor = graph::for_reading(Tensor(TensorArg(t)));
  const Body& body = Access::body(tensor);
  const int64_t bytes = body.storage->bytes;
  if (body.storage->is_pending() && bytes > kLargePending &&
      body.layout->numel < bytes / element_size(body.dtype) / tuning::kSmallPart)
    tensor = graph::copy(tensor, make_layout("to_vector", body.layout->sizes), body.dtype);
  graph::evaluate_or_throw(*Access::body(tensor).storage);
  return tensor;
}

Body& ready_for_writing(const char* op, const Tensor& t, std::optional<DType> expected) {
  check_pointer_type(op, t, expected);
  Body& body = Access::body(t);
  graph::check_can_write_here(op, *body.storage);
  SINTER_CHECK(body.storage->writable, ValueError,
               "{}: the tensor's memory is read-only; use data(), or write to a clone() of it", op);
  graph::evaluate_or_throw(*body.storage);
  return body;
}

}  // namespace

Tensor TensorLike::eval() const {
  graph::layout_of("eval", *this);
  Tensor tensor{TensorArg(*this)};
  graph::evaluate_if_possible(*graph::storage_to_evaluate(Access::body(tensor)));
  return tensor;
}

const void* TensorLike::readable(std::optional<DType> expected) const {
  check_pointer_type("data", *this, expected);
  // An expression keeps its value for as long as the pointer may be used.
  Body& body = steps_ ? graph::kept_value(*this) : *body_;
  graph::evaluate_or_throw(*body.storage);
  return body.first();
}

size_t TensorLike::count_to_read() const {
  const Layout& layout = graph::layout_of("to_vector", *this);
  SINTER_CHECK(layout.numel <= kMaxVectorElements, LimitError,
               "to_vector: sizes {} hold more than {} elements; read a slice at a time",
               layout.sizes, kMaxVectorElements);
  return static_cast<size_t>(layout.numel);
}

void TensorLike::read_item(DType dtype, void* out) const {
  const Layout& layout = graph::layout_of("item", *this);
  SINTER_CHECK(layout.numel == 1, ShapeError,
               "item: sizes {} hold {} elements, not one; select one or use to_vector()",
               layout.sizes, layout.numel);
  read_elements(dtype, out);
}

// This launches no kernel: reading what is evaluated must never wait for a compiler.
void TensorLike::read_elements(DType dtype, void* out) const {
  const Tensor tensor = evaluated_for_reading(*this);
  const Body& body = Access::body(tensor);
  const int64_t from_size = sinter::element_size(body.dtype), size = sinter::element_size(dtype);
  const char* const first = body.first();
  auto* next = static_cast<char*>(out);
  if (dtype == body.dtype && dtype != DType::Bool)
    return graph::pack(first, *body.layout, size, next);
  const int64_t part = is_complex(dtype) ? size / 2 : size;
  graph::for_each_run(*body.layout, [&](int64_t offset, int64_t count, int64_t stride) {
    for (int64_t i = 0; i < count; ++i, next += size) {
      uint64_t bits[2];
      ops::number_bits(ops::number_at(first + (offset + i * stride) * from_size, body.dtype), dtype,
                       bits);
      std::memcpy(next, &bits[0], part);
      if (part < size) std::memcpy(next + part, &bits[1], part);
    }
  });
}

void* Tensor::expose(std::optional<DType> expected) const {
  Body& body = ready_for_writing("mutable_data", *this, expected);
  Storage& storage = *body.storage;
  // From here on a new reader evaluates at once. A write in flight may still leave an heir.
  ++storage.exposures;
  if (storage.stays_exposed.exchange(true)) --storage.exposures;
  graph::Flight::wait_for_readers(storage);
  graph::release_readers(storage);
  return body.first();
}

void Tensor::lend(std::optional<DType> expected, void* callee, void (*call)(void*, void*)) const {
  Body& body = ready_for_writing("write", *this, expected);
  graph::release_readers(*body.storage, &body);
  struct Exposure {
    Tensor lent;
    ~Exposure() { --Access::body(lent).storage->exposures; }
  } exposure{*this};
  ++body.storage->exposures;
  call(callee, body.first());
}

StableScope::StableScope(Tensor tensor) : tensor_(std::move(tensor)) {
  ++graph::defined_body("StableScope", tensor_).storage->stable_scopes;
}

StableScope::~StableScope() {
  Storage& storage = *Access::body(tensor_).storage;
  if (--storage.stable_scopes > 0 || storage.exposures == 0) return;
  try {
    graph::release_readers(storage);
  } catch (const std::exception&) {
    graph::abandon_readers(storage);
  }
}

}  // namespace sinter
