// The user's writes: their checks, and which of them run together.
#include <algorithm>

#include "graph/build/access.hpp"
#include "graph/build/reuse.hpp"
#include "graph/evaluate/budget.hpp"
#include "graph/evaluate/evaluate.hpp"
#include "graph/write/shortcut.hpp"
#include "graph/write/write.hpp"
#include "ops/ops.hpp"
#include "rules/broadcast.hpp"
#include "support/check.hpp"

namespace sinter {
namespace graph {
namespace {

void check_write(const char* op, const Body& destination, const TensorOrScalar& source) {
  const Layout& layout = *destination.layout;
  check_can_write_here(op, *destination.storage);
  SINTER_CHECK(destination.storage->writable, ValueError,
               "{}: the tensor's memory is read-only; write to a clone() of it", op);
  SINTER_CHECK(layout.dense || !rules::overlaps_itself(layout), ValueError,
               "{}: elements of the destination (sizes {}, strides {}) share memory; write to a "
               "clone() of it",
               op, layout.sizes, layout.strides);
  if (source.is_number()) return;
  const IntList& sizes = layout_of(op, *source).sizes;
  SINTER_CHECK(rules::broadcasts_to(sizes, layout.sizes), ShapeError,
               "{}: sizes {} do not broadcast to the destination's {}", op, sizes, layout.sizes);
}

LayoutRef source_layout(const Body& destination) {
  return destination.layout->dense ? destination.layout
                                   : ops::preserved_layout(*destination.layout);
}

Write make_write(const char* op, Body& destination, TensorOrScalar&& source) {
  return {&destination,
          map_node(op, std::move(source), source_layout(destination), destination.dtype)};
}

using Shortcut = bool (*)(Body&, std::span<const Step>, Fate);

bool is_expression(const TensorOrScalar& source) {
  return !source.is_number() && Access::is_expression(*source);
}

bool write_expression_by(Shortcut shortcut, Body& destination, TensorOrScalar& source) {
  return shortcut(destination, Access::steps(*source),
                  Access::is_expiring(source) ? Fate::ExpressionEnds : Fate::LivesOn);
}

// A tensor's handle keeps its values from changing, so its step needs no counted token.
bool copy_by(Shortcut shortcut, Body& destination, TensorOrScalar& source) {
  Step only;
  if (source.is_number())
    put_number(only, source.number(), destination.dtype);
  else if (source->defined())
    put_leaf(only, {&Access::body(*source), version_in(Access::body(*source).state)});
  else
    return false;
  const bool ends = !source.is_number() && Access::is_expiring(source) &&
                    Access::body(*source).storage->is_pending();
  if (!shortcut(destination, {&only, 1}, ends ? Fate::TensorEnds : Fate::LivesOn)) return false;
  if (ends) const Tensor spent(std::move(source));
  return true;
}

[[gnu::noinline]] void write_otherwise(const char* op, const Tensor& tensor,
                                       TensorOrScalar&& source) {
  Body& destination = defined_body(op, tensor);
  if (!is_expression(source) && copy_by(write_by_shortcut, destination, source)) return;
  check_write(op, destination, source);
  if (destination.layout->numel == 0) return throw_fault_of(source);
  if (is_expression(source) ? write_expression_by(write_by_pattern, destination, source)
                            : copy_by(write_by_pattern, destination, source))
    return;
  Write only = make_write(op, destination, std::move(source));
  write_together({&only, 1});
}

[[gnu::noinline]] bool write_if_reused(const char* op, const Tensor& destination,
                                       const TensorLike& expression) {
  const Tensor value = is_costly(expression) ? value_if_reused(expression) : Tensor();
  if (value.defined()) write_otherwise(op, destination, value);
  return value.defined();
}

bool can_join(std::span<const Write> batch, const Write& next) {
  return std::ranges::all_of(batch, [&](const Write& write) {
    return write.destination->layout->sizes == next.destination->layout->sizes &&
           aliasing_of(*write.destination, *next.destination) == Aliasing::None;
  });
}

size_t first_batch(std::span<const Write> writes) {
  Batch batch;
  size_t count = 0;
  while (count < writes.size() && batch.admits(writes[count].source) &&
         can_join(writes.first(count), writes[count]))
    ++count;
  return count;
}

// A later batch must not fail after an earlier one is written.
void evaluate_risky_sources(std::span<const Write> writes) {
  for (const Write& write : writes) {
    if (!write.source->can_fault) continue;
    evaluate_or_throw(*write.source->steps()[0].token.body->storage);
  }
}

}  // namespace

void write(const char* op, const Tensor& destination, TensorOrScalar&& source) {
  if (Access::is_named_expression(source)) [[unlikely]]
    if (write_if_reused(op, destination, *source)) return;
  const bool is_usual = destination.defined() && is_expression(source) && source->defined();
  if (!is_usual || !write_expression_by(write_by_shortcut, Access::body(destination), source))
      [[unlikely]]
    write_otherwise(op, destination, std::move(source));
}

void check_destination(const char* op, const Tensor& destination) {
  check_write(op, defined_body(op, destination), 0);
}

void scatter_into(const char* op, const Tensor& destination, const Updates& updates) {
  check_destination(op, destination);
  Body& body = Access::body(destination);
  Write only{&body, scatter_node(op, nullptr, updates, source_layout(body))};
  write_together({&only, 1});
}

}  // namespace graph

const Tensor& Tensor::copy_(TensorOrScalar source) const {
  graph::write("copy_", *this, std::move(source));
  return *this;
}

// Every source takes its tokens first, so the later batches are just pending readers to the
// earlier.
void assign(std::span<const Assignment> assignments) {
  runtime::PooledVector<graph::Write> writes;
  writes.reserve(assignments.size());
  for (const auto& [destination, source] : assignments)
    graph::check_write("assign", graph::defined_body("assign", destination), source);
  for (const auto& [destination, source] : assignments) {
    if (destination.numel() == 0) {
      graph::throw_fault_of(source);
      continue;
    }
    graph::evaluate_or_throw(*graph::Access::body(destination).storage);
    writes.push_back(graph::make_write("assign", graph::Access::body(destination), source));
  }
  std::span<graph::Write> rest = writes;
  if (graph::first_batch(rest) < rest.size()) graph::evaluate_risky_sources(rest);
  while (!rest.empty()) {
    const std::span<graph::Write> batch = rest.first(graph::first_batch(rest));
    graph::write_together(batch);
    for (graph::Write& done : batch) done.source = {};
    rest = rest.subspan(batch.size());
  }
}

}  // namespace sinter
