// Statistics that are a few lines over the reductions.
#include <sinter/products.hpp>
#include <sinter/reductions.hpp>

#include "tensor/reduction.hpp"

namespace sinter {
namespace {

using detail::compose;
using detail::compose_all;
using detail::widened;

Tensor without_nans(const Tensor& x) { return where(isnan(x), false, x); }

// A weight for each observation, or an undefined tensor. It is evaluated.
Tensor weights_of(const char* name, std::optional<TensorArg> given, int64_t count, DTypeKind kind) {
  if (!given) return {};
  const Tensor weights(*std::move(given));
  SINTER_CHECK(weights.dim() <= 1 && weights.numel() == count, ShapeError,
               "cov: {} has sizes {}, but must have an element for each of the {} observations",
               name, weights.sizes(), count);
  SINTER_CHECK(isdtype(weights.dtype(), kind), TypeError,
               "cov: {} is {}; fweights must be integers, and aweights floats", name,
               weights.dtype());
  SINTER_CHECK(!any(weights < 0).item<bool>(), ValueError,
               "cov: {} has the element {}; none may be negative", name,
               min(weights).item<double>());
  return weights;
}

Tensor covariance(const char* op, const Tensor& x, DType dtype, int64_t correction,
                  std::optional<TensorArg> fweights, std::optional<TensorArg> aweights) {
  SINTER_CHECK(graph::layout_of(op, x).rank() <= 2, ShapeError,
               "{}: the input has sizes {}; it must have a row for each variable", op, x.sizes());
  SINTER_CHECK(x.dtype() != DType::Bool, TypeError,
               "{}: is not defined for Bool; convert with to(DType::Float32)", op);
  const Tensor rows = widened(x.dim() < 2 ? x.reshape({1, x.numel()}) : x, dtype);
  const int64_t count = rows.size(1);
  const Tensor counts = weights_of("fweights", std::move(fweights), count, DTypeKind::Integral),
               shares = weights_of("aweights", std::move(aweights), count, DTypeKind::RealFloating);
  if (!counts.defined() && !shares.defined()) {
    const Tensor centered = rows - mean(rows, 1, true);
    return matmul(centered, centered.mH(), MatmulMode::Reproducible) /
           std::max(static_cast<double>(count) - static_cast<double>(correction), 0.0);
  }
  const auto or_ones = [&](const Tensor& weights) {
    const DType real = rules::real_dtype(rows.dtype());
    return weights.defined() ? weights.to(real) : ones(count, real);
  };
  const Tensor weights = or_ones(counts) * or_ones(shares), total = sum(weights);
  SINTER_CHECK(total.item<double>() != 0, ValueError,
               "cov: the weights are all 0; give one that is not");
  const Tensor centered = rows - sum(rows * weights, 1, true) / total;
  const Tensor freedom = total - correction * (sum(weights * or_ones(shares)) / total);
  return matmul(centered, (centered * weights).mH(), MatmulMode::Reproducible) / relu(freedom);
}

}  // namespace

Tensor nansum(TensorArg x, const IntList& dims, bool keepdim, std::optional<DType> dtype) {
  const detail::Reduction over("nansum", *x, dims, keepdim);
  const DType result = dtype.value_or(detail::total_dtype(over.dtype()));
  return compose([&] {
    const Tensor terms = without_nans(Tensor(std::move(x))).to(result);
    return over.result(over.sum(widened(terms, detail::total_dtype(result))), result);
  });
}

Tensor nanmean(TensorArg x, const IntList& dims, bool keepdim, std::optional<DType> dtype) {
  const detail::Reduction over("nanmean", *x, dims, keepdim);
  over.need_inexact();
  const DType result = dtype.value_or(over.dtype());
  SINTER_CHECK(!rules::is_integral(result), TypeError,
               "nanmean: the dtype is {}, but must be floating or complex", result);
  return compose([&] {
    const Tensor values(std::move(x));
    const Tensor counts = over.sum(logical_not(isnan(values)).to(DType::Int64));
    return over.result(over.sum(widened(without_nans(values).to(result))) / counts, result);
  });
}

MinAndMax aminmax(TensorArg x, std::optional<int64_t> dim, bool keepdim) {
  const detail::Reduction over("aminmax", *x, detail::one_or_all(dim), keepdim);
  over.need_real();
  over.need_elements();
  return compose_all<MinAndMax>([&] {
    const Tensor t(std::move(x));
    return std::array{amin(t, detail::one_or_all(dim), keepdim),
                      amax(t, detail::one_or_all(dim), keepdim)};
  });
}

VarAndMean var_mean(TensorArg x, const IntList& dims, Correction correction, bool keepdim) {
  detail::Reduction("var_mean", *x, dims, keepdim).need_inexact();
  return compose_all<VarAndMean>([&] {
    const Tensor t(std::move(x));
    return std::array{var(t, dims, correction, keepdim), mean(t, dims, keepdim)};
  });
}

StddevAndMean std_mean(TensorArg x, const IntList& dims, Correction correction, bool keepdim) {
  detail::Reduction("std_mean", *x, dims, keepdim).need_inexact();
  return compose_all<StddevAndMean>([&] {
    const Tensor t(std::move(x));
    return std::array{stddev(t, dims, correction, keepdim), mean(t, dims, keepdim)};
  });
}

Tensor cov(TensorArg x, int64_t correction, std::optional<TensorArg> fweights,
           std::optional<TensorArg> aweights) {
  const DType given = aweights ? promote_types(x->dtype(), (*aweights)->dtype()) : x->dtype();
  const DType dtype = rules::floating_dtype(given);
  return compose([&]() -> Tensor {
    return covariance("cov", Tensor(std::move(x)), dtype, correction, std::move(fweights),
                      std::move(aweights))
        .to(dtype)
        .squeeze();
  });
}

// Rounding could take a correlation beyond 1.
Tensor corrcoef(TensorArg x) {
  const DType dtype = rules::floating_dtype(x->dtype());
  return compose([&]() -> Tensor {
    const Tensor c = covariance("corrcoef", Tensor(std::move(x)), dtype, 1, {}, {});
    const Tensor spread = sqrt(c.diagonal().real()), r = c / spread.unsqueeze(1) / spread;
    const Tensor re = clamp(r.real(), -1, 1);
    return (is_complex(dtype) ? Tensor(complex(re, clamp(r.imag(), -1, 1))) : re)
        .to(dtype)
        .squeeze();
  });
}

}  // namespace sinter
