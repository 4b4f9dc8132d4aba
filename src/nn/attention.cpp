// Attention: two contractions with a softmax between them.
#include <algorithm>
#include <cmath>
#include <sinter/nn/layers.hpp>
#include <sinter/reductions.hpp>

#include "rules/broadcast.hpp"
#include "rules/formats.hpp"
#include "tensor/inner_products.hpp"
#include "tensor/reduction.hpp"

namespace sinter::nn {
namespace {

using detail::leading_sizes;

constexpr const char* kOp = "scaled_dot_product_attention";

// How the heads of the queries share those of the keys, or those of the values. A tensor with a
// head for each query is viewed as [..., shared heads, queries' heads in each, rows, columns].
class Sharing {
 public:
  Sharing(const Tensor& query, const Tensor& shared, bool enabled) : shared_(shared) {
    if (!enabled) return;
    SINTER_CHECK(query.dim() >= 3 && shared.dim() >= 3 && shared.size(-3) > 0 &&
                     query.size(-3) % shared.size(-3) == 0,
                 ShapeError,
                 "{}: with enable_gqa, the heads in dimension -3 of the query's sizes {} must be a "
                 "multiple of those in {}",
                 kOp, query.sizes(), shared.sizes());
    group_ = query.size(-3) / shared.size(-3);
  }

  /// The keys or values, to broadcast against what `split` gives.
  Tensor shared() const { return group_ ? shared_.unsqueeze(-3) : shared_; }

  /// The sizes that they would have if each query had its own, before the last two.
  IntList batch() const {
    IntList sizes = leading_sizes(shared_, 2);
    if (group_) sizes.back() *= *group_;
    return sizes;
  }

  /// `x` has `sizes`, whether or not its heads are split already.
  Tensor split(const Tensor& x, IntList sizes) const {
    if (!group_) return x;
    sizes[sizes.size() - 3] = *group_;
    sizes.insert(sizes.size() - 3, shared_.size(-3));
    return x.view(sizes);
  }

 private:
  Tensor shared_;
  std::optional<int64_t> group_;
};

IntList matrices(IntList batch, int64_t rows, int64_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

void check_operands(const TensorLike& query, const TensorLike& key, const TensorLike& value) {
  const IntList &q = graph::layout_of(kOp, query).sizes, &k = graph::layout_of(kOp, key).sizes;
  const IntList& v = graph::layout_of(kOp, value).sizes;
  SINTER_CHECK(std::min({q.size(), k.size(), v.size()}) >= 2 && q.back() == k.back() &&
                   key.size(-2) == value.size(-2),
               ShapeError,
               "{}: the query, key and value have sizes {}, {} and {}; they must be [..., L, E], "
               "[..., S, E] and [..., S, F]",
               kOp, q, k, v);
  const DType dtype = query.dtype();
  SINTER_CHECK(is_floating_point(dtype) && key.dtype() == dtype && value.dtype() == dtype,
               TypeError,
               "{}: the query, key and value are {}, {} and {}; convert them to one floating dtype "
               "with to()",
               kOp, dtype, key.dtype(), value.dtype());
}

// What `mask` adds to scores of these sizes.
Tensor bias_of(const Tensor& mask, const IntList& sizes, DType dtype) {
  SINTER_CHECK(
      mask.dtype() == DType::Bool || mask.dtype() == DType::Float32 || mask.dtype() == dtype,
      TypeError, "{}: the mask is {}; convert it to Bool, or to the query's {}", kOp, mask.dtype(),
      dtype);
  SINTER_CHECK(rules::broadcasts_to(mask.sizes(), sizes), ShapeError,
               "{}: a mask of sizes {} does not broadcast to the scores' {}", kOp, mask.sizes(),
               sizes);
  const Tensor bias = mask.dtype() == DType::Bool ? Tensor(where(mask, 0.0, -INFINITY)) : mask;
  return detail::widened(bias, dtype).expand(sizes);
}

Tensor causal(const Tensor& scores) {
  const Tensor query = graph::positions(make_layout(kOp, {scores.size(-2), 1}));
  return where(graph::positions(make_layout(kOp, scores.size(-1))) <= query, scores, -INFINITY);
}

// A row that a mask has hidden whole gets no weights, where a softmax would give NaNs.
Tensor masked_softmax(const Tensor& scores) {
  const detail::Reduction over(kOp, scores, -1, true);
  return where(over.combine(scores, kernel::Combine::Max) == -INFINITY, 0, softmax(scores, -1));
}

// Where PyTorch has a fused kernel, the result follows the query's order of dimensions. Heads that
// were split off by a transpose can then be joined again by a view.
LayoutRef result_layout(const IntList& sizes, const Tensor& query, const Tensor& key,
                        const Tensor& value) {
  const auto suits = [&](const Tensor& x) {
    return x.dim() == query.dim() && x.stride(-1) == 1 && x.numel() > 0 &&
           leading_sizes(x, 3) == leading_sizes(query, 3);
  };
  const bool follows = query.sizes() == sizes && (query.dim() == 3 || query.dim() == 4) &&
                       suits(query) && suits(key) && suits(value);
  return follows ? rules::layout_like(kOp, graph::layout_of(kOp, query)) : make_layout(kOp, sizes);
}

struct Settings {
  const Tensor& mask;
  double dropout_p;
  bool is_causal;
  double scale;
  bool enable_gqa;
};

Tensor attend(const Tensor& query, const Tensor& key, const Tensor& value,
              const Settings& settings) {
  const Sharing keys(query, key, settings.enable_gqa), values(query, value, settings.enable_gqa);
  const IntList batch = rules::broadcast_sizes(kOp, leading_sizes(query, 2), keys.batch());
  const IntList pairs = matrices(batch, query.size(-2), key.size(-2));
  const IntList sizes =
      matrices(rules::broadcast_sizes(kOp, batch, values.batch()), query.size(-2), value.size(-1));
  const DType dtype = query.dtype();

  Tensor scores = detail::rows_times_rows(kOp, keys.split(query, query.sizes()), keys.shared()) *
                  settings.scale;
  const bool masked = settings.mask.defined();
  if (masked) scores = scores + keys.split(bias_of(settings.mask, pairs, dtype), pairs);
  if (settings.is_causal) scores = causal(scores);
  const Tensor weights =
      dropout(masked ? masked_softmax(scores) : softmax(scores, -1), settings.dropout_p);
  Tensor mixed = detail::rows_times_rows(kOp, values.split(weights, pairs),
                                         detail::widened(values.shared()).transpose(-1, -2));

  // The heads are merged last, after the rounding.
  const LayoutRef layout = result_layout(sizes, query, key, value);
  const LayoutRef split = detail::keep_layout(kOp, values.split(graph::positions(layout), sizes));
  return graph::alias(graph::copy(std::move(mixed), split, dtype), layout, 0, dtype);
}

}  // namespace

Tensor scaled_dot_product_attention(TensorArg query, TensorArg key, TensorArg value,
                                    const Tensor& mask, double dropout_p, bool is_causal,
                                    std::optional<double> scale, bool enable_gqa) {
  check_operands(*query, *key, *value);
  SINTER_CHECK(!is_causal || !mask.defined(), ValueError,
               "{}: takes a mask or is_causal, not both; put the triangle into the mask", kOp);
  SINTER_CHECK(dropout_p >= 0 && dropout_p <= 1, ValueError,
               "{}: dropout_p is {}; it must be from 0 to 1", kOp, dropout_p);
  const double factor = scale.value_or(1 / std::sqrt(std::max<int64_t>(query->size(-1), 1)));
  return detail::compose([&] {
    return attend(Tensor(std::move(query)), Tensor(std::move(key)), Tensor(std::move(value)),
                  {mask, dropout_p, is_causal, factor, enable_gqa});
  });
}

}  // namespace sinter::nn
