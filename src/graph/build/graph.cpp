#include "graph/graph.hpp"

#include <algorithm>
#include <array>

#include "graph/build/access.hpp"
#include "graph/build/reuse.hpp"
#include "graph/evaluate/budget.hpp"
#include "graph/evaluate/evaluate.hpp"
#include "graph/evaluate/summaries.hpp"
#include "graph/storage/trace.hpp"
#include "graph/write/settle.hpp"
#include "support/check.hpp"

namespace sinter::graph {
namespace {

using problem::Kind;

[[gnu::tls_model("initial-exec")]] thread_local int composite_depth = 0;

Tensor whole(Ref<Storage> storage, LayoutRef layout, DType dtype) {
  return Access::adopt(new Body(std::move(storage), std::move(layout), 0, dtype));
}

[[gnu::noinline]] bool waits_on_exposed(const Tensor& t) {
  if (!t.defined() || !Access::body(t).storage->is_pending()) return false;
  const NodeRef node = Access::body(t).storage->pending_node();
  return node && node->reads_exposed;
}

Tensor node_over(const char* op, const problem::Recipe& recipe, LayoutRef layout,
                 std::span<const Tensor> inputs) {
  NodeMaker maker(op, recipe, std::move(layout), static_cast<int>(inputs.size()));
  for (const Tensor& input : inputs) maker.add_leaf(Access::body(input));
  return pending_tensor(finish_within_budget(maker));
}

// Positions along `dim`, shaped to broadcast to `sizes`.
Tensor coordinates_along(const IntList& sizes, size_t dim) {
  IntList own = IntList::filled(sizes.size(), 1);
  own[dim] = sizes[dim];
  return positions(make_layout("lookup", own));
}

// `sizes` are those that the indices broadcast to.
void add_coordinates(NodeMaker& maker, std::span<const Coordinate> coordinates,
                     const IntList& sizes) {
  for (const auto& [dim, index] : coordinates) {
    maker.add_leaf(Access::body(index.defined() ? index : coordinates_along(sizes, dim)));
    maker.name_dim(dim);
  }
}

// Each group is joined, and then counts as one part.
Tensor concatenate_in_groups(std::span<const Tensor> parts, size_t dim, LayoutRef layout) {
  runtime::PooledVector<Tensor> groups;
  for (auto rest = parts; !rest.empty();) {
    const auto group = rest.first(std::min(rest.size(), kMaxFusedParts));
    IntList sizes = layout->sizes;
    sizes[dim] = 0;
    for (const Tensor& part : group) sizes[dim] += Access::layout(part)->sizes[dim];
    groups.push_back(concatenate(group, dim, make_layout("cat", sizes)));
    rest = rest.subspan(group.size());
  }
  return concatenate(groups, dim, std::move(layout));
}

}  // namespace

void fail_as_undefined(const char* op) {
  fail<ValueError>(
      "{}: the tensor is undefined (default-constructed or moved from); assign one to it first",
      op);
}

int64_t storage_size(const Tensor& t) {
  return Access::body(t).storage->bytes / element_size(Access::dtype(t));
}
bool is_writable(const Tensor& t) { return Access::body(t).storage->writable; }
bool is_mapped(const TensorLike& t) { return !Access::is_expression(t) && Access::is_mapped(t); }

bool is_plain_map(const Tensor& t) {
  Storage& storage = *Access::body(t).storage;
  Walk walk;
  walk.until_unblocked([&] { return walk.add(storage); });
  const problem::Problem& problem = walk.problem();
  const auto is_alike = [&](const Layout& layout) {
    const Layout& own = *problem.nodes.back().layout;
    return layout.numel == 1 || (layout.sizes == own.sizes && layout.strides == own.strides);
  };
  const auto is_map = [&](const problem::Node& node) {
    return node.recipe.kind == Kind::Map && is_alike(*node.layout);
  };
  return std::ranges::all_of(problem.nodes, is_map) &&
         std::ranges::all_of(problem.reads,
                             [&](const auto& read) { return is_alike(*read.layout); });
}

Tensor allocate(const char* op, LayoutRef layout, DType dtype) {
  make_room(bytes_of(*layout, dtype));
  Ref<Storage> storage;
  try {
    storage = evaluated_storage(bytes_of(*layout, dtype));
  } catch (const LimitError& error) {
    fail<LimitError>("{}: {} {}: {}", op, dtype, layout->sizes, error.what());
  }
  storage->is_local = Trace::innermost != nullptr;
  return whole(std::move(storage), std::move(layout), dtype);
}

Tensor borrow(Borrowed memory, LayoutRef layout, DType dtype) {
  alignas(16) static char no_elements;
  auto storage = Ref<Storage>::adopt(new Storage(bytes_of(*layout, dtype)));
  storage->data = memory.first ? static_cast<char*>(memory.first) : &no_elements;
  storage->borrowed = true;
  storage->writable = memory.writable;
  storage->exposures = memory.changes == Changes::AnyTime;
  if (memory.changes == Changes::OnceUnheld) storage->when_unheld = leave_mapped;
  if (memory.release)
    storage->release = std::make_unique<std::function<void()>>(std::move(memory.release));
  return whole(std::move(storage), std::move(layout), dtype);
}

[[gnu::flatten]] Tensor alias(const Tensor& base, LayoutRef layout, int64_t offset, DType dtype) {
  return Access::adopt(new Body(Access::body(base).storage, std::move(layout), offset, dtype));
}

// A body that nothing else knows can still change.
Tensor with_other_layout(Tensor&& base, LayoutRef layout) {
  Body& body = Access::body(base);
  if (body.handles != 1 || body.state != Body::kHeld || body.offset != 0)
    return alias(base, std::move(layout), 0, body.dtype);
  body.layout = std::move(layout);
  Access::forget_body(base);
  return Access::adopt(&body);
}

void note_view_of_memory(const Tensor& t) {
  for (Trace* trace = Trace::innermost; trace; trace = trace->outer)
    trace->minds_memory |= Access::body(t).storage->is_open;
}

Composite::Composite() { ++composite_depth; }
Composite::~Composite() { --composite_depth; }

Tensor Composite::finish(Tensor result) const {
  if (composite_depth == 1 && waits_on_exposed(result)) evaluate(*Access::body(result).storage);
  return result;
}

void Composite::finish(std::span<const Tensor> results) const {
  runtime::PooledVector<Storage*> roots;
  for (const Tensor& result : results)
    if (composite_depth == 1 && waits_on_exposed(result))
      roots.push_back(Access::body(result).storage.get());
  evaluate(roots);
}

Tensor hand_over(Tensor result) {
  return composite_depth > 0 ? std::move(result) : Composite().finish(std::move(result));
}

NodeRef map_node(const char* op, TensorOrScalar&& source, LayoutRef layout, DType dtype) {
  if (Access::is_named_expression(source))
    if (const Tensor value = value_if_reused(*source); value.defined())
      return own_map_node(op, value, std::move(layout), dtype);
  return own_map_node(op, std::move(source), std::move(layout), dtype);
}

[[gnu::flatten]] NodeRef own_map_node(const char* op, TensorOrScalar&& source, LayoutRef layout,
                                      DType dtype) {
  NodeMaker maker(op, {.kind = Kind::Map, .dtype = dtype}, std::move(layout),
                  source.is_number() ? 1 : Access::step_count(*source));
  Step* const first = maker.room();
  if (source.is_number()) put_number(*first, source.number(), dtype);
  maker.added(
      source.is_number()
          ? 1
          : static_cast<int>(Access::append(*source, Access::is_expiring(source), first) - first));
  return finish_within_budget(maker);
}

[[gnu::flatten]] Tensor pending_tensor(NodeRef node) {
  if (node->layout->numel == 0) return empty_result(*node);
  const Node& own = *node;
  Tensor result = Access::adopt(pending_body(std::move(node)));
  note_summary(*Access::body(result).storage, own);
  return result;
}

Tensor pending_tensor(TensorArg expression) {
  const TensorLike& value = *expression;
  return pending_tensor(map_node("evaluate", std::move(expression),
                                 LayoutRef(Access::layout(value)), Access::dtype(value)));
}

Tensor copy(TensorOrScalar&& source, LayoutRef layout, DType dtype) {
  if (!source.is_number()) layout_of("copy", *source);
  return hand_over(pending_tensor(map_node("copy", std::move(source), std::move(layout), dtype)));
}

Tensor positions(LayoutRef layout) {
  return node_over("arange", {.kind = Kind::Positions, .dtype = DType::Int64}, std::move(layout),
                   {});
}

[[gnu::flatten]] Tensor reduce(const Tensor& x, kernel::Combine combine, uint64_t dims) {
  IntList sizes = layout_of("reduce", x).sizes;
  for (size_t d = 0; d < sizes.size(); ++d)
    if (dims >> d & 1) sizes[d] = 1;
  return hand_over(node_over(
      "reduce", {.kind = Kind::Reduce, .dtype = Access::dtype(x), .combine = combine, .dims = dims},
      make_layout("reduce", sizes), {&x, 1}));
}

Tensor contract(const char* op, const Tensor& a, const Tensor& b, uint64_t dims, LayoutRef layout,
                bool is_free) {
  const problem::Recipe recipe{
      .kind = Kind::Contract,
      .dtype = Access::dtype(a),
      .order = problem::product_order(*Access::layout(a), *Access::layout(b), dims),
      .is_free = is_free,
      .dims = dims};
  return hand_over(node_over(op, recipe, std::move(layout), std::array{a, b}));
}

Tensor procedure(const char* op, const problem::Job& job, std::span<const Tensor> operands,
                 uint64_t dims, LayoutRef layout) {
  const problem::Recipe recipe{.kind = Kind::Procedure,
                               .dtype = job.result_dtype(),
                               .procedure = job.procedure,
                               .options = job.options,
                               .dims = dims};
  return hand_over(node_over(op, recipe, std::move(layout), operands));
}

Tensor concatenate(std::span<const Tensor> parts, size_t dim, LayoutRef layout) {
  const DType dtype = Access::dtype(parts[0]);
  if (parts.size() <= kMaxFusedParts)
    return hand_over(node_over(
        "cat", {.kind = Kind::Concatenate, .dtype = dtype, .dim = static_cast<uint8_t>(dim)},
        std::move(layout), parts));
  if (Trace::innermost) return concatenate_in_groups(parts, dim, std::move(layout));

  Tensor result = allocate("cat", layout, dtype);
  int64_t start = 0;
  for (const Tensor& part : parts) {
    const IntList& sizes = Access::layout(part)->sizes;
    write("cat",
          alias(result, make_layout("cat", sizes, layout->strides), start * layout->strides[dim],
                dtype),
          part);
    start += sizes[dim];
  }
  return result;
}

Tensor lookup(const char* op, const Tensor& source, std::span<const Coordinate> coordinates,
              bool wrap, LayoutRef layout) {
  const problem::Recipe recipe{.kind = Kind::Lookup, .dtype = Access::dtype(source), .wraps = wrap};
  NodeMaker maker(op, recipe, layout, static_cast<int>(1 + coordinates.size()));
  maker.add_leaf(Access::body(source));
  add_coordinates(maker, coordinates, layout->sizes);
  return hand_over(pending_tensor(finish_within_budget(maker)));
}

NodeRef scatter_node(const char* op, const Tensor* base, const Updates& updates, LayoutRef layout) {
  const auto& [values, coordinates, combine, wrap] = updates;
  const problem::Recipe recipe{
      .kind = Kind::Scatter, .dtype = Access::dtype(values), .combine = combine, .wraps = wrap};
  NodeMaker maker(op, recipe, std::move(layout), static_cast<int>(2 + coordinates.size()));
  maker.add_leaf(Access::body(values));
  add_coordinates(maker, coordinates, Access::layout(values)->sizes);
  if (base) maker.add_leaf(Access::body(*base));
  return finish_within_budget(maker);
}

Tensor scatter(const char* op, const Tensor& base, const Updates& updates, LayoutRef layout) {
  return hand_over(pending_tensor(scatter_node(op, &base, updates, std::move(layout))));
}

}  // namespace sinter::graph
