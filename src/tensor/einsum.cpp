// `einsum`. Each operand becomes a view with a dimension for every axis of the equation, of size 1
// where it has none. Then two at a time are replaced by their product, summed over the axes that no
// other needs. Dtypes and strides come out as PyTorch's, which takes the same steps.
#include <algorithm>
#include <bit>
#include <sinter/products.hpp>
#include <sinter/reductions.hpp>
#include <utility>

#include "rules/formats.hpp"
#include "rules/promotion.hpp"
#include "support/check.hpp"
#include "tensor/compose.hpp"
#include "tensor/contraction.hpp"
#include "tensor/einsum_equation.hpp"
#include "tensor/geometry.hpp"
#include "tensor/inner_products.hpp"
#include "tensor/lists.hpp"

namespace sinter {
namespace {

using detail::EinsumEquation;
using detail::Tensors;

constexpr const char* kOp = "einsum";

/// A bit for each axis.
using Axes = uint64_t;

Axes first_axes(size_t count) { return count == 64 ? ~Axes{0} : (Axes{1} << count) - 1; }

// The axes that `x` does not broadcast along.
Axes axes_of(const Tensor& x) {
  const IntList& sizes = graph::layout_of(kOp, x).sizes;
  Axes axes = 0;
  for (size_t axis = 0; axis < sizes.size(); ++axis) axes |= Axes{sizes[axis] != 1} << axis;
  return axes;
}

IntList listed(std::initializer_list<Axes> sets) {
  IntList list;
  for (Axes axes : sets)
    for (; axes != 0; axes &= axes - 1) list.push_back(std::countr_zero(axes));
  return list;
}

// A repeated subscript takes a diagonal.
Tensor along_axes(const Tensor& x, const EinsumEquation& equation, size_t operand) {
  const Layout& own = graph::layout_of(kOp, x);
  detail::Geometry spread(kOp, x);
  spread.sizes = spread.strides = IntList::filled(equation.axes(), 1);
  Axes seen = 0;
  for (size_t dim = 0; dim < own.rank(); ++dim) {
    const auto axis = static_cast<size_t>(equation.operands[operand][dim]);
    const bool again = std::exchange(seen, seen | Axes{1} << axis) >> axis & 1;
    SINTER_CHECK(
        !again || spread.sizes[axis] == own.sizes[dim], ShapeError,
        "einsum: operand {} repeats {} for sizes of {} and {}; a diagonal needs equal ones",
        operand, equation.name(axis), spread.sizes[axis], own.sizes[dim]);
    spread.sizes[axis] = own.sizes[dim];
    int64_t& stride = spread.strides[axis];
    SINTER_CHECK(!__builtin_add_overflow(again ? stride : 0, own.strides[dim], &stride), LimitError,
                 "einsum: strides {} are too large to add", own.strides);
  }
  return spread.view();
}

IntList sizes_of_axes(const Tensors& operands, const EinsumEquation& equation) {
  IntList sizes = IntList::filled(equation.axes(), 1);
  for (size_t i = 0; i < operands.size(); ++i)
    for (const int64_t axis : listed({axes_of(operands[i])})) {
      const int64_t own = operands[i].size(axis), before = std::exchange(sizes[axis], own);
      SINTER_CHECK(before == 1 || before == own, ShapeError,
                   "einsum: {} has size {} in operand {} and {} in an earlier one; they must be "
                   "equal, or one of them 1",
                   equation.name(axis), own, i, before);
    }
  return sizes;
}

Tensor summed_over(const Tensor& x, Axes axes) {
  return axes == 0 ? x : sum(x, listed({axes}), true);
}

IntList inverse(const IntList& order) {
  IntList places = order;
  for (size_t i = 0; i < order.size(); ++i) places[order[i]] = static_cast<int64_t>(i);
  return places;
}

// The sum of `a * b` over axes that both have. In memory it is a batch of matrices, whose rows come
// from the factor that spares the result a transpose.
Tensor contracted(Tensor a, Tensor b, Axes summed) {
  const DType dtype = detail::dtype_of_factors(kOp, a, b);
  const Axes batch = axes_of(a) & axes_of(b) & ~summed;
  Axes rows = axes_of(a) & ~axes_of(b), columns = first_axes(a.dim()) & ~axes_of(a);
  if (rows != 0 && columns != 0 && columns < (rows & -rows)) {
    a.swap(b);
    std::swap(rows, columns);
  }
  IntList order = listed({batch, rows, columns});
  for (const int64_t axis : rules::dim_order(graph::layout_of(kOp, a.numel() > b.numel() ? a : b)))
    if (summed >> axis & 1) order.push_back(axis);
  Tensor sums =
      detail::inner_products(kOp, a.permute(order), b.permute(order), std::popcount(summed));

  IntList sizes = sums.sizes();
  for (int i = 0; i < std::popcount(summed); ++i) sizes.insert(std::popcount(batch | rows), 1);
  return detail::reshape_result(kOp, std::move(sums), sizes, dtype)
      .permute(inverse(listed({batch, rows, summed, columns})));
}

// The operands that are still to be multiplied.
class Network {
 public:
  Network(Tensors operands, const EinsumEquation& equation)
      : operands_(std::move(operands)),
        sizes_(sizes_of_axes(operands_, equation)),
        result_(first_axes(equation.result_rank)),
        promotes_(operands_.size() > 2 || operands_[0].dtype() == operands_.back().dtype()) {}

  Tensor product() {
    while (operands_.size() > 1) {
      count_uses();
      const auto [i, j] = best_pair();
      operands_[i] = multiplied(operands_[i], operands_[j]);
      operands_.erase(operands_.begin() + static_cast<ptrdiff_t>(j));
    }
    return operands_[0];
  }

 private:
  void count_uses() {
    axes_.clear();
    once_ = twice_ = thrice_ = 0;
    for (const Tensor& x : operands_) {
      axes_.push_back(axes_of(x));
      thrice_ |= twice_ & axes_.back();
      twice_ |= once_ & axes_.back();
      once_ |= axes_.back();
    }
  }

  // The axes that the product of two operands keeps, for the result or for another operand.
  Axes kept(Axes a, Axes b) const { return (a | b) & (result_ | thrice_ | (twice_ & (a ^ b))); }

  double elements(Axes axes) const {
    double count = 1;
    for (; axes != 0; axes &= axes - 1)
      count *= static_cast<double>(sizes_[std::countr_zero(axes)]);
    return count;
  }

  // Greedy: the pair whose product frees the most memory, and of those the one with the least work.
  std::pair<size_t, size_t> best_pair() const {
    const auto cost = [&](std::pair<size_t, size_t> pair) {
      const Axes a = axes_[pair.first], b = axes_[pair.second];
      return std::pair(elements(kept(a, b)) - elements(a) - elements(b), elements(a | b));
    };
    std::pair<size_t, size_t> best = {0, 1};
    for (size_t j = 2; j < axes_.size(); ++j)
      for (size_t i = 0; i < j; ++i)
        if (cost({i, j}) < cost(best)) best = {i, j};
    return best;
  }

  Tensor multiplied(const Tensor& left, const Tensor& right) const {
    const Axes of_a = axes_of(left), of_b = axes_of(right), summed = ~kept(of_a, of_b);
    const Tensor a = summed_over(left, summed & of_a & ~of_b);
    const Tensor b = summed_over(right, summed & of_b & ~of_a);
    if ((summed & of_a & of_b) == 0) return a * b;
    if (!promotes_) return contracted(a, b, summed & of_a & of_b);
    const DType dtype = rules::promote(kOp, a.dtype(), b.dtype());
    return contracted(a.to(dtype), b.to(dtype), summed & of_a & of_b);
  }

  Tensors operands_;
  IntList sizes_;
  Axes result_;
  // Two operands of different dtypes are refused, as by `matmul`. But our own sums and our own
  // choice of pairs may also bring different ones together.
  bool promotes_;
  runtime::PooledVector<Axes> axes_;
  Axes once_ = 0, twice_ = 0, thrice_ = 0;  // the axes that at least so many operands have
};

Tensor sum_of_products(std::string_view text, Tensors operands) {
  SINTER_CHECK(!operands.empty(), ValueError, "einsum: needs at least one operand");
  IntList ranks;
  for (const Tensor& x : operands) ranks.push_back(std::ssize(graph::layout_of(kOp, x).sizes));
  const EinsumEquation equation(text, ranks);
  for (size_t i = 0; i < operands.size(); ++i) operands[i] = along_axes(operands[i], equation, i);

  const bool alone = operands.size() == 1;
  const Tensor product = Network(std::move(operands), equation).product();
  if (equation.result_rank == equation.axes()) return product;
  if (alone)
    return sum(product, listed({first_axes(equation.axes()) & ~first_axes(equation.result_rank)}));
  return product.view(std::span(product.sizes().data(), equation.result_rank));
}

}  // namespace

Tensor einsum(std::string_view equation, std::initializer_list<TensorArg>&& operands) {
  return detail::compose([&] {
    return sum_of_products(equation, detail::tensors_of(kOp, detail::movable(operands)));
  });
}

Tensor einsum(std::string_view equation, std::span<const TensorArg> operands) {
  return detail::compose(
      [&] { return sum_of_products(equation, detail::tensors_of(kOp, operands)); });
}

Tensor einsum(std::string_view equation, const std::vector<Tensor>& operands) {
  return detail::compose(
      [&] { return sum_of_products(equation, {operands.begin(), operands.end()}); });
}

}  // namespace sinter
