#include "fuse/products.hpp"

#include "fuse/originals.hpp"
#include "loops/linear.hpp"
#include "product/filtered.hpp"
#include "support/tuning.hpp"

namespace sinter::fuse {
namespace {

using problem::Kind;
using problem::Size;

enum class Way : uint8_t {
  Unrolled,
  Filter,  // in tiles that convert nothing
  Tiles,
};

// Tiles need a long side for their lanes, and pay only with many terms or with two long sides.
Way way_for(const Shaped& problem, int node) {
  const Shape &own = *problem.nodes[node].layout, &left = *problem.read_of(node, 0).layout,
              &right = *problem.read_of(node, 1).layout;
  const Size terms = terms_of(problem, node);
  if (terms == 1) return Way::Unrolled;
  if (problem.nodes[node].recipe.order != problem::ProductOrder::Serial ||
      terms > problem::kTermsOfAChain || own.innermost_first.empty())
    return Way::Tiles;
  double rows = 1, columns = 1;
  for (const int64_t d : own.innermost_first) {
    if (right.sizes[d] == 1) rows *= own.sizes[d].roughly();
    if (left.sizes[d] == 1) columns *= own.sizes[d].roughly();
  }
  const double narrow = std::min(rows, columns);
  const Shape &wide = rows > columns ? left : right, &weights = rows > columns ? right : left;
  const int64_t inner = own.innermost_first[0];
  const int64_t lanes = own.sizes[inner].sample();
  if (wide.overlaps()) {
    if (narrow > tuning::kFewChannels) return Way::Tiles;
    const product::Dim along{lanes, wide.strides[inner].sample(),
                             weights.stride_along(inner).sample(), 1};
    // Unrolled terms share the shuffles of a strided line, which pays unless it is mostly border.
    const bool suits = product::FilteredBlocks::can_follow(along) && lanes > tuning::kFewChannels &&
                       (along.left == 1 || lanes < 2 * tuning::kLanes);
    return suits && terms > tuning::kMostFusedFilterTerms &&
                   own.numel.roughly() >= tuning::kWorthOwnKernel
               ? Way::Filter
               : Way::Unrolled;
  }
  const Size a = left.stride_along(inner), b = right.stride_along(inner);
  const bool fills_lanes = a * b == 0 && a + b == 1 && lanes >= tuning::kLanes;
  return !fills_lanes && terms <= tuning::kMostChannels && narrow <= tuning::kMostChannels
             ? Way::Unrolled
             : Way::Tiles;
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
    put(left.layout->stride_along(d), dim.left);
    put(right.layout->stride_along(d), dim.right);
    put(own.layout->stride_along(d), dim.out);
  }
  seal(product);
}

}  // namespace

void set_products_apart(Shaped& problem) {
  for (int node = 0; node < problem.size(); ++node) {
    if (problem.nodes[node].recipe.kind != Kind::Contract || problem.notes[node].cell >= 0)
      continue;
    const Way way = way_for(problem, node);
    problem.notes[node].is_opaque = way != Way::Unrolled;
    if (way == Way::Tiles) read_originals(problem, node);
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
