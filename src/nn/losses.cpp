// Losses: a formula for each element, and its mean or sum.
#include <sinter/nn/activations.hpp>
#include <sinter/nn/losses.hpp>

#include "nn/parameters.hpp"
#include "rules/broadcast.hpp"
#include "tensor/index_tensors.hpp"
#include "tensor/reduction.hpp"

namespace sinter::nn {
namespace {

using detail::compose;
using detail::widened;

// The mean is over `weight`, if that is defined, and else over the count.
Tensor reduced(const char* op, const Tensor& losses, LossReduction reduction, DType dtype,
               const Tensor& weight = {}) {
  SINTER_CHECK(reduction != LossReduction::BatchMean, ValueError,
               "{}: only kl_div takes BatchMean; use Mean or Sum", op);
  if (reduction == LossReduction::None) return losses.to(dtype);
  if (reduction == LossReduction::Sum) return sum(losses).to(dtype);
  return (weight.defined() ? Tensor(sum(losses) / sum(weight)) : mean(losses)).to(dtype);
}

// `loss` gets both operands in the dtype of the computation.
template <class Loss>
Tensor of_pairs(const char* op, TensorArg x, TensorArg target, LossReduction reduction, Loss loss) {
  rules::broadcast_sizes(op, graph::layout_of(op, *x).sizes, graph::layout_of(op, *target).sizes);
  const DType dtype = result_type(x, target);
  SINTER_CHECK(!rules::is_integral(dtype), TypeError,
               "{}: needs a floating dtype, not {}; convert with to(DType::Float32)", op, dtype);
  return compose([&] {
    const Tensor losses = loss(widened(std::move(x), dtype), widened(std::move(target), dtype));
    return reduced(op, losses, reduction,
                   is_complex(losses.dtype()) ? dtype : rules::real_dtype(dtype));
  });
}

// Half the square up to `limit`, and from there on a line that goes on from it.
Tensor smoothed(const Tensor& x, const Tensor& target, double limit) {
  const Tensor distance = abs(x - target);
  return where(distance < limit, 0.5 * distance * distance, limit * (distance - 0.5 * limit));
}

void check_binary(const char* op, const TensorLike& x, const TensorLike& target,
                  std::initializer_list<Tensor> weights) {
  const IntList& sizes = graph::layout_of(op, x).sizes;
  floating_dtype_of(op, x);
  SINTER_CHECK(graph::layout_of(op, target).sizes == sizes, ShapeError,
               "{}: the target has sizes {}, but must have the input's, {}", op, target.sizes(),
               sizes);
  for (const Tensor& weight : weights)
    SINTER_CHECK(!weight.defined() || rules::broadcasts_to(weight.sizes(), sizes), ShapeError,
                 "{}: a weight has sizes {}, which do not broadcast to the input's, {}", op,
                 weight.sizes(), sizes);
}

// The scores of a call with classes.
class Classes {
 public:
  Classes(const char* op, const TensorLike& x, const Tensor& weight)
      : op_(op),
        sizes_(graph::layout_of(op, x).sizes),
        dim_(sizes_.size() > 1),
        dtype_(floating_dtype_of(op, x)),
        weight_(weight) {
    SINTER_CHECK(!sizes_.empty(), ShapeError,
                 "{}: the input has no dimensions; it needs one for the classes", op);
    SINTER_CHECK(!weight.defined() || weight.sizes() == IntList(count()), ShapeError,
                 "{}: the weight has sizes {}; it needs an element for each of {} classes", op,
                 weight.sizes(), count());
  }

  int64_t dim() const { return dim_; }

  // Of targets that name a class. `smoothing` of each goes to all.
  Tensor of_indices(const Tensor& logs, const Tensor& target, int64_t ignored,
                    LossReduction reduction, double smoothing) const {
    IntList sizes = sizes_;
    sizes.erase(dim_);
    SINTER_CHECK(
        graph::layout_of(op_, target).sizes == sizes || (dim_ == 0 && target.sizes() == IntList(1)),
        ShapeError, "{}: the target has sizes {}; for an input of {} it must have {}", op_,
        target.sizes(), sizes_, sizes);
    if (target.dtype() != DType::UInt8) detail::check_index_dtype(op_, target);
    const Tensor named = target.view(sizes).to(DType::Int64), counts = named != ignored;
    const Tensor classes = where(counts, named, 0).unsqueeze(dim_);
    const Tensor weights =
        weight_.defined() ? picked(class_weights().expand(sizes_), classes) : Tensor();
    Tensor losses = times_weight(-picked(logs, classes), weights);
    if (smoothing > 0) losses = (1 - smoothing) * losses + share_of(smoothing) * spread(logs);
    return reduced(op_, where(counts, losses, 0), reduction, dtype_,
                   times_weight(counts.to(logs.dtype()), weights));
  }

  Tensor of_probabilities(const Tensor& logs, const Tensor& target, LossReduction reduction,
                          double smoothing) const {
    const Tensor wanted = target.to(logs.dtype()) * (1 - smoothing) + share_of(smoothing);
    return reduced(op_, spread(logs * wanted), reduction, dtype_);
  }

 private:
  int64_t count() const { return sizes_[dim_]; }
  double share_of(double smoothing) const { return smoothing / static_cast<double>(count()); }

  Tensor class_weights() const {
    IntList sizes = IntList::filled(sizes_.size(), 1);
    sizes[dim_] = count();
    return weight_.defined() ? weight_.view(sizes) : weight_;
  }
  Tensor spread(const Tensor& terms) const {
    return -sum(times_weight(terms, class_weights()), dim_);
  }

  Tensor picked(const Tensor& source, const Tensor& classes) const {
    if (classes.numel() > 0) detail::check_indexable(op_, count(), dim_);
    return graph::lookup(op_, source, detail::coordinates_along(sizes_.size(), dim_, classes),
                         false, make_layout(op_, classes.sizes()))
        .squeeze(dim_);
  }

  const char* const op_;
  const IntList sizes_;
  const int64_t dim_;
  const DType dtype_;
  const Tensor& weight_;
};

}  // namespace

Tensor mse_loss(TensorArg x, TensorArg target, LossReduction reduction) {
  return of_pairs("mse_loss", std::move(x), std::move(target), reduction,
                  [](const Tensor& a, const Tensor& b) { return square(a - b); });
}

Tensor l1_loss(TensorArg x, TensorArg target, LossReduction reduction) {
  return of_pairs("l1_loss", std::move(x), std::move(target), reduction,
                  [](const Tensor& a, const Tensor& b) { return abs(a - b); });
}

Tensor smooth_l1_loss(TensorArg x, TensorArg target, LossReduction reduction, double beta) {
  detail::check_setting("smooth_l1_loss", "beta", beta, beta >= 0, "0 or more");
  return of_pairs("smooth_l1_loss", std::move(x), std::move(target), reduction,
                  [&](const Tensor& a, const Tensor& b) -> Tensor {
                    return beta == 0 ? Tensor(abs(a - b)) : smoothed(a, b, beta) / beta;
                  });
}

Tensor huber_loss(TensorArg x, TensorArg target, LossReduction reduction, double delta) {
  detail::check_setting("huber_loss", "delta", delta, delta > 0, "positive");
  return of_pairs("huber_loss", std::move(x), std::move(target), reduction,
                  [&](const Tensor& a, const Tensor& b) { return smoothed(a, b, delta); });
}

Tensor kl_div(TensorArg x, TensorArg target, LossReduction reduction, bool log_target) {
  const bool is_by_batch = reduction == LossReduction::BatchMean;
  const int64_t count = is_by_batch && graph::layout_of("kl_div", *x).rank() > 0 ? x->size(0) : 1;
  return of_pairs(
      "kl_div", std::move(x), std::move(target), is_by_batch ? LossReduction::Sum : reduction,
      [&](const Tensor& logs, const Tensor& p) -> Tensor {
        const Tensor terms = log_target ? Tensor(exp(p) * (p - logs)) : xlogy(p, p) - p * logs;
        return is_by_batch ? terms / count : terms;
      });
}

Tensor binary_cross_entropy(TensorArg x, TensorArg target, const Tensor& weight,
                            LossReduction reduction) {
  const char* op = "binary_cross_entropy";
  check_binary(op, *x, *target, {weight});
  return of_pairs(op, std::move(x), std::move(target), reduction,
                  [&](const Tensor& p, const Tensor& y) {
                    return times_weight(
                        (y - 1) * clamp_min(log1p(-p), -100) - y * clamp_min(log(p), -100), weight);
                  });
}

Tensor binary_cross_entropy_with_logits(TensorArg x, TensorArg target, const Tensor& weight,
                                        LossReduction reduction, const Tensor& pos_weight) {
  const char* op = "binary_cross_entropy_with_logits";
  check_binary(op, *x, *target, {weight, pos_weight});
  return of_pairs(
      op, std::move(x), std::move(target), reduction, [&](const Tensor& logits, const Tensor& y) {
        const Tensor scale = pos_weight.defined() ? Tensor((pos_weight - 1) * y + 1) : Tensor();
        return times_weight((1 - y) * logits - times_weight(logsigmoid(logits), scale), weight);
      });
}

Tensor nll_loss(TensorArg x, TensorArg target, const Tensor& weight, int64_t ignore_index,
                LossReduction reduction) {
  const Classes classes("nll_loss", *x, weight);
  return compose([&] {
    return classes.of_indices(widened(std::move(x)), Tensor(std::move(target)), ignore_index,
                              reduction, 0);
  });
}

Tensor cross_entropy(TensorArg x, TensorArg target, const Tensor& weight, int64_t ignore_index,
                     LossReduction reduction, double label_smoothing) {
  const char* op = "cross_entropy";
  const Classes classes(op, *x, weight);
  detail::check_setting(op, "label_smoothing", label_smoothing,
                        label_smoothing >= 0 && label_smoothing <= 1, "from 0 to 1");
  const bool has_probabilities = graph::layout_of(op, *target).sizes == IntList(x->sizes()) &&
                                 is_floating_point(target->dtype());
  return compose([&] {
    const Tensor logs = log_softmax(widened(std::move(x)), classes.dim()),
                 wanted(std::move(target));
    return has_probabilities
               ? classes.of_probabilities(logs, wanted, reduction, label_smoothing)
               : classes.of_indices(logs, wanted, ignore_index, reduction, label_smoothing);
  });
}

}  // namespace sinter::nn
