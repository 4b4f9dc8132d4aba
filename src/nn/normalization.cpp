// The layers that standardize their input. A half type is computed in Float32, and rounded once.
#include <limits>
#include <sinter/nn/layers.hpp>
#include <sinter/reductions.hpp>

#include "nn/parameters.hpp"
#include "rules/formats.hpp"
#include "tensor/reduction.hpp"

namespace sinter::nn {
namespace {

using detail::compose;
using detail::Reduction;
using detail::widened;

void check_sizes(const char* op, const char* name, const Tensor& parameter, const IntList& sizes) {
  SINTER_CHECK(!parameter.defined() || parameter.sizes() == sizes, ShapeError,
               "{}: the {} has sizes {}, but must have {}", op, name, parameter.sizes(), sizes);
}

// An input of a half type may have Float32 parameters.
void check_parameter(const char* op, const char* name, const Tensor& parameter,
                     const IntList& sizes, DType dtype) {
  if (!parameter.defined()) return;
  check_sizes(op, name, parameter, sizes);
  SINTER_CHECK(parameter.dtype() == dtype || parameter.dtype() == rules::widened_dtype(dtype),
               TypeError, "{}: the input is {} but the {} is {}; convert it with to()", op, dtype,
               name, parameter.dtype());
}

Reduction over_last(const char* op, const TensorLike& x, const IntList& sizes) {
  const IntList& all = graph::layout_of(op, x).sizes;
  SINTER_CHECK(!sizes.empty() && sizes.size() <= all.size() &&
                   sizes == std::span(all.end() - sizes.size(), all.end()),
               ShapeError, "{}: {} must be one or more of the last of the input's sizes {}", op,
               sizes, all);
  IntList dims;
  for (int64_t dim = -std::ssize(sizes); dim < 0; ++dim) dims.push_back(dim);
  return {op, x, dims, true};
}

Tensor average(const Reduction& over, const Tensor& x) { return over.sum(x) / over.count(); }

// Summed in Float64, so that equal elements are their own mean. A small variance would magnify even
// one rounding.
Tensor center_of(const Reduction& over, const Tensor& x) {
  return average(over, x.to(DType::Float64)).to(x.dtype());
}

Tensor standardized(const Reduction& over, const Tensor& x, double eps) {
  const Tensor centered = x - center_of(over, x);
  return centered * rsqrt(average(over, square(centered)) + eps);
}

// A view that broadcasts along dimension 1 of a tensor of `rank`.
Tensor by_channel(const Tensor& t, size_t rank) {
  if (!t.defined()) return t;
  IntList sizes = IntList::filled(rank - 1, 1);
  sizes[0] = t.numel();
  return widened(t.view(sizes));
}

LayoutRef in_own_format(const char* op, const Layout& layout) {
  return rules::format_layout(op, layout.sizes, rules::suggest_memory_format(layout));
}

// The statistics of each channel, at sizes that broadcast to the input's.
struct Moments {
  Tensor mean, variance;
};

Reduction over_batch(const TensorLike& x) {
  IntList dims = rules::row_major_order(x.dim());
  dims.erase(1);
  return {"batch_norm", x, dims, true};
}

Moments moments_of(const Reduction& over, const Tensor& x) {
  const Tensor mean = center_of(over, x);
  return {mean, average(over, square(x - mean))};
}

// The running variance is the unbiased one.
void track(const Moments& running, const Moments& batch, double count, double momentum) {
  const auto moved = [&](const Tensor& old, const Tensor& recent) -> Tensor {
    return (1 - momentum) * widened(old) + momentum * recent.view(old.sizes());
  };
  assign({{running.mean, moved(running.mean, batch.mean)},
          {running.variance, moved(running.variance, batch.variance * (count / (count - 1)))}});
}

}  // namespace

Tensor layer_norm(TensorArg x, const IntList& sizes, const Tensor& weight, const Tensor& bias,
                  double eps) {
  const char* op = "layer_norm";
  const Reduction over = over_last(op, *x, sizes);
  const DType dtype = floating_dtype_of(op, *x);
  check_parameter(op, "weight", weight, sizes, dtype);
  check_parameter(op, "bias", bias, sizes, dtype);
  const IntList result = x->sizes();
  return compose([&] {
    Tensor standard = standardized(over, widened(std::move(x)), eps);
    return detail::reshape_result(op, plus_bias(times_weight(std::move(standard), weight), bias),
                                  result, dtype);
  });
}

Tensor rms_norm(TensorArg x, const IntList& sizes, const Tensor& weight,
                std::optional<double> eps) {
  const char* op = "rms_norm";
  const Reduction over = over_last(op, *x, sizes);
  const DType dtype = floating_dtype_of(op, *x);
  check_sizes(op, "weight", weight, sizes);
  const LayoutRef layout = in_own_format(op, graph::layout_of(op, *x));
  const double least =
      eps.value_or(dtype == DType::Float64 ? std::numeric_limits<double>::epsilon()
                                           : std::numeric_limits<float>::epsilon());
  return compose([&] {
    const Tensor values = widened(std::move(x));
    return graph::copy(times_weight(values * rsqrt(average(over, square(values)) + least), weight),
                       layout, dtype);
  });
}

Tensor batch_norm(TensorArg x, const Tensor& running_mean, const Tensor& running_var,
                  const Tensor& weight, const Tensor& bias, bool training, double momentum,
                  double eps) {
  const char* op = "batch_norm";
  const Layout& input = graph::layout_of(op, *x);
  SINTER_CHECK(input.rank() >= 2, ShapeError,
               "{}: the input has sizes {}; it must be [batch, channels, ...]", op, input.sizes);
  const DType dtype = floating_dtype_of(op, *x);
  const IntList channels = input.sizes[1];
  check_parameter(op, "running mean", running_mean, channels, dtype);
  check_parameter(op, "running variance", running_var, channels, dtype);
  check_parameter(op, "weight", weight, channels, dtype);
  check_parameter(op, "bias", bias, channels, dtype);
  const bool tracks = running_mean.defined();
  SINTER_CHECK(tracks == running_var.defined() && (tracks || training), ValueError,
               "{}: needs both a running mean and a running variance; in training, both or neither",
               op);
  SINTER_CHECK(eps >= 0, ValueError, "{}: eps is {}; it must be 0 or more", op, eps);
  const Reduction over = over_batch(*x);
  SINTER_CHECK(!training || over.count() != 1, ShapeError,
               "{}: sizes {} give each channel one value, which has no variance to train on", op,
               input.sizes);
  const LayoutRef layout = in_own_format(op, input);

  const size_t rank = input.rank();
  return compose([&] {
    const Tensor values = widened(std::move(x));
    const Moments moments =
        training ? moments_of(over, values)
                 : Moments{by_channel(running_mean, rank), by_channel(running_var, rank)};
    const Tensor scale = times_weight(rsqrt(moments.variance + eps), by_channel(weight, rank));
    Tensor result = graph::copy(plus_bias((values - moments.mean) * scale, by_channel(bias, rank)),
                                layout, dtype);
    if (training && tracks && layout->numel > 0)
      track({running_mean, running_var}, moments, static_cast<double>(over.count()), momentum);
    return result;
  });
}

Tensor group_norm(TensorArg x, int64_t num_groups, const Tensor& weight, const Tensor& bias,
                  double eps) {
  const char* op = "group_norm";
  const Layout& input = graph::layout_of(op, *x);
  const IntList sizes = input.sizes;
  SINTER_CHECK(sizes.size() >= 2 && num_groups > 0 && sizes[1] % num_groups == 0, ShapeError,
               "{}: the input has sizes {}; it must be [batch, channels, ...], with channels that "
               "make {} equal groups",
               op, sizes, num_groups);
  const DType dtype = floating_dtype_of(op, *x);
  check_parameter(op, "weight", weight, sizes[1], dtype);
  check_parameter(op, "bias", bias, sizes[1], dtype);
  const LayoutRef layout = in_own_format(op, input);
  IntList grouped = sizes, dims;
  grouped[1] /= num_groups;
  grouped.insert(1, num_groups);
  for (int64_t dim = 2; dim < std::ssize(grouped); ++dim) dims.push_back(dim);
  return compose([&] {
    const Tensor values = widened(std::move(x)).view(grouped);
    Tensor standard = standardized({op, values, dims, true}, values, eps).reshape(sizes);
    return graph::copy(
        plus_bias(times_weight(std::move(standard), by_channel(weight, sizes.size())),
                  by_channel(bias, sizes.size())),
        layout, dtype);
  });
}

Tensor normalize(TensorArg x, double p, const IntList& dims, double eps) {
  Reduction("normalize", *x, dims, true).need_inexact();
  const DType dtype = x->dtype();
  return compose([&]() -> Tensor {
    const Tensor values = widened(std::move(x));
    return (values / clamp_min(norm(values, p, dims, true), eps)).to(dtype);
  });
}

}  // namespace sinter::nn
