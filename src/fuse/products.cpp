#include "fuse/products.hpp"

#include "loops/index_maps.hpp"
#include "product/tuning.hpp"
#include "rules/promotion.hpp"

namespace sinter::fuse {
namespace {

using detail::Op;
using problem::Kind;
using problem::Size;

Size stride_of(const Shape& view, size_t dim) {
  return view.sizes[dim] == 1 ? Size() : view.strides[dim];
}

// Tiles need a long side for their lanes, and pay only with many terms or with two long sides.
bool is_better_unrolled(const Shaped& problem, int node) {
  const Shaped::Node& own = problem.nodes[node];
  const Shape &left = *problem.read_of(node, 0).layout, &right = *problem.read_of(node, 1).layout;
  double rows = 1, columns = 1;
  for (const int64_t d : own.layout->innermost_first) {
    if (right.sizes[d] == 1) rows *= own.layout->sizes[d].roughly();
    if (left.sizes[d] == 1) columns *= own.layout->sizes[d].roughly();
  }
  const Shape& wide = rows > columns ? left : right;
  const int64_t inner = own.layout->innermost_first.empty() ? 0 : own.layout->innermost_first[0];
  const Size a = stride_of(left, inner), b = stride_of(right, inner);
  const bool fills_lanes = a * b == 0 && a + b == 1 && own.layout->sizes[inner] >= tuning::kLanes;
  const int64_t most = !overlaps(wide) ? (fills_lanes ? 1 : tuning::kMostChannels)
                       : fills_lanes   ? tuning::kMostUnrolledLineTerms
                                       : problem::kTermsOfAChain;
  const auto few =
      static_cast<double>(overlaps(wide) ? tuning::kFewChannels : tuning::kMostChannels);
  const Size terms = terms_of(problem, node);
  return own.recipe.order == problem::ProductOrder::Serial &&
         (terms == 1 || (terms <= most && std::min(rows, columns) <= few));
}

// The read whose values the Map merely holds, in a dtype that the tiles can load as `sums`.
const Shaped::Read* original_of(const Shaped& problem, int node, DType sums) {
  const Shaped::Node& own = problem.nodes[node];
  const auto steps = problem.steps_of(node);
  if (own.recipe.kind != Kind::Map || own.role != problem::Role::Inner ||
      steps[0].code.op != Op::leaf)
    return nullptr;
  const Shaped::Read& read = problem.read_of(node, 0);
  const auto is_exact = [&](DType dtype) {
    return dtype == read.dtype || dtype == sums ||
           (element_size(read.dtype) == 1 && is_floating_point(dtype));
  };
  const auto converts = [&](const problem::BareStep& step) {
    return step.code.op == Op::convert && is_exact(step.code.dtype);
  };
  return std::ranges::all_of(steps.subspan(1), converts) && is_exact(own.recipe.dtype) &&
                 interpreter::product_loops(sums, read.dtype)
             ? &read
             : nullptr;
}

// The same elements as `view` shows of the Map, but in its `original`.
std::optional<Shaped::Read> seen_through(Shaped& problem, const Shaped::Read& view,
                                         Shaped::Read original) {
  const Shape &base = *problem.nodes[view.node].layout, &source = *original.layout;
  if (view.dtype != problem.nodes[view.node].recipe.dtype) return std::nullopt;
  if (source.sizes == base.sizes && source.strides == base.strides) {
    original.layout = view.layout;
    original.offset += view.offset;
    return original;
  }
  const std::optional<loops::Point> point = loops::locate_dims({view.layout, view.offset}, base);
  if (!point) return std::nullopt;
  const loops::Linear offset = offset_of(broadcast_point(*point, source), source, original.offset);
  problem::Sizes strides;
  for (int d = 0; d < std::ssize(view.layout->sizes); ++d) strides.push_back(offset.factor_of(d));
  original.layout = problem.hold({view.layout->sizes, std::move(strides)});
  original.offset = offset.constant;
  return original;
}

// A copy may be what makes the factor contiguous, which tiles want and dealt terms need.
bool lies_as_well(const Shape& original, const Shape& view, const problem::Recipe& recipe) {
  for (size_t d = 0; d < view.rank(); ++d)
    if (recipe.order == problem::ProductOrder::Dealt &&
        loops::has(recipe.dims, static_cast<int>(d)) &&
        stride_of(original, d) != stride_of(view, d))
      return false;
  return original.innermost_first.empty() || original.strides[original.innermost_first[0]] == 1;
}

void read_originals(Shaped& problem, int node, int step) {
  const problem::Recipe& recipe = problem.nodes[node].recipe;
  for (Shaped::Read view = problem.read_of(node, step); view.node >= 0;) {
    const Shaped::Read* original = original_of(problem, view.node, recipe.dtype);
    const auto direct = original ? seen_through(problem, view, *original) : std::nullopt;
    if (!direct || !lies_as_well(*direct->layout, *view.layout, recipe)) return;
    problem.steps[problem.nodes[node].first_step + step].source = std::ssize(problem.reads);
    problem.reads.push_back(view = *direct);
  }
}

// `put(size, place)` gives each number to the product.
template <class Put>
void describe(const Shaped& problem, int node, const problem::Sizes& sizes,
              product::Product& product, Put put) {
  const Shaped::Node& own = problem.nodes[node];
  const Shaped::Read &left = problem.read_of(node, 0), &right = problem.read_of(node, 1);
  product = {own.recipe.dtype,
             own.recipe.order,
             own.recipe.is_free,
             {left.dtype, {problem.argument_of(left)}},
             {right.dtype, {problem.argument_of(right)}},
             {problem.argument_of(node)},
             {},
             {}};
  put(left.offset * element_size(left.dtype), product.left.address.addend);
  put(right.offset * element_size(right.dtype), product.right.address.addend);
  product.kept.reserve(sizes.size());
  product.summed.reserve(sizes.size());
  for (size_t d = 0; d < sizes.size(); ++d) {
    const bool is_summed = loops::has(own.recipe.dims, static_cast<int>(d));
    product::Dim& dim = (is_summed ? product.summed : product.kept).emplace_back();
    put(is_summed ? left.layout->sizes[d] : sizes[d], dim.size);
    put(stride_of(*left.layout, d), dim.left);
    put(stride_of(*right.layout, d), dim.right);
    put(stride_of(*own.layout, d), dim.out);
  }
  seal(product);
}

}  // namespace

Size terms_of(const Shaped& problem, int node) {
  Size terms = 1;
  loops::for_each_axis(problem.nodes[node].recipe.dims,
                       [&](int d) { terms *= problem.read_of(node, 0).layout->sizes[d]; });
  return terms;
}

bool overlaps(const Shape& view) {
  int64_t span = 1;
  for (const int64_t d : view.innermost_first) {
    const int64_t stride = std::abs(view.strides[d].sample());
    if (stride > 0 && stride < span) return true;
    span += stride * (view.sizes[d].sample() - 1);
  }
  return false;
}

void set_products_apart(Shaped& problem) {
  for (int node = 0; node < problem.size(); ++node) {
    if (problem.nodes[node].recipe.kind != Kind::Contract || is_better_unrolled(problem, node))
      continue;
    problem.notes[node].is_opaque = true;
    for (const int step : {0, 1}) read_originals(problem, node, step);
  }
}

void write_product(const Shaped& problem, int node, product::Product& product) {
  describe(problem, node, problem.nodes[node].layout->sizes, product,
           [](Size size, int64_t& place) { size.put_in(place); });
}

double product_time(const Shaped& problem, int node, const problem::Sizes& sizes) {
  product::Product product{};
  describe(problem, node, sizes, product, [](Size size, int64_t& place) { place = size.sample(); });
  return product.nanoseconds;
}

}  // namespace sinter::fuse
