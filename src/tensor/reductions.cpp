// Reductions and running totals. None is special to the planner: each is the formula that a user
// would write, and becomes one kernel by its structure.
#include <cmath>
#include <sinter/factories.hpp>
#include <sinter/reductions.hpp>
#include <sinter/structure.hpp>

#include "rules/dims.hpp"
#include "rules/promotion.hpp"
#include "tensor/compose.hpp"

namespace sinter {
namespace {

using detail::compose;
using kernel::Combine;

// One call of a reduction: its input, and the dimensions that it combines.
class Reduction {
 public:
  Reduction(const char* op, TensorArg x, const IntList& dims, bool keepdim)
      : op_(op), x_(x), layout_(detail::keep_layout(op, x)), dtype_(x->dtype()) {
    const uint64_t named = detail::mask_of(op, dims, layout_->rank());
    for (size_t dim = 0; dim < layout_->rank(); ++dim) {
      const bool reduced = dims.empty() || (named >> dim & 1);
      const int64_t size = layout_->sizes[dim];
      mask_ |= uint64_t{reduced} << dim;
      count_ *= reduced ? size : 1;
      kept_sizes_.push_back(reduced ? 1 : size);
      if (!reduced || keepdim) result_sizes_.push_back(kept_sizes_.back());
    }
  }

  DType dtype() const { return dtype_; }
  /// The elements that go into each one of the result.
  int64_t count() const { return count_; }

  /// Takes the input over, so it can be called once. A half type is widened to Float32.
  Tensor input(DType dtype) const { return Tensor(x_).to(rules::widened_dtype(dtype)); }
  Tensor input() const { return input(dtype_); }

  /// Combines `x`, which has the input's sizes, and keeps the dimensions. Over no elements, Min and
  /// Max give what `all` and `any` do.
  Tensor combine(const Tensor& x, Combine how) const {
    if (layout_->numel > 0) return graph::reduce(x, how, mask_);
    return full(kept_sizes_, how == Combine::Product || how == Combine::Min, x.dtype());
  }
  Tensor sum(const Tensor& x) const { return combine(x, Combine::Sum); }

  /// Each element's place among those that it is combined with, in row-major order.
  Tensor places() const {
    IntList sizes = layout_->sizes;
    for (size_t dim = 0; dim < sizes.size(); ++dim)
      if (!(mask_ >> dim & 1)) sizes[dim] = 1;
    return graph::positions(make_layout(op_, sizes));
  }

  Tensor result(TensorArg kept, DType dtype) const {
    return detail::reshape_result(op_, kept, result_sizes_, dtype);
  }

  void need_inexact() const {
    SINTER_CHECK(!rules::is_integral(dtype_), TypeError,
                 "{}: needs a floating or complex dtype, not {}; convert with to(DType::Float32)",
                 op_, dtype_);
  }
  void need_real() const {
    SINTER_CHECK(!is_complex(dtype_), TypeError,
                 "{}: {} values have no order; take abs() or real() first", op_, dtype_);
  }
  void need_elements() const {
    SINTER_CHECK(count_ > 0, ShapeError,
                 "{}: has no value over no elements, and a reduced dimension of {} is empty", op_,
                 layout_->sizes);
  }

 private:
  const char* op_;
  TensorArg x_;
  LayoutRef layout_;
  DType dtype_;
  uint64_t mask_ = 0;
  int64_t count_ = 1;
  IntList kept_sizes_, result_sizes_;
};

IntList one_or_all(std::optional<int64_t> dim) { return dim ? IntList(*dim) : IntList(); }

DType total_dtype(DType dtype) { return rules::is_integral(dtype) ? DType::Int64 : dtype; }

Tensor truth(const Reduction& over, Combine how) {
  const DType dtype = over.dtype() == DType::UInt8 ? DType::UInt8 : DType::Bool;
  return compose([&] { return over.result(over.combine(over.input(DType::Bool), how), dtype); });
}

Tensor extreme(const Reduction& over, Combine how) {
  over.need_real();
  over.need_elements();
  return compose([&] { return over.result(over.combine(over.input(), how), over.dtype()); });
}

// The first place where `x` is `best`. Taking the least such place does not depend on the order in
// which lanes, blocks or threads come by.
Tensor place_of(const Reduction& over, const Tensor& x, const Tensor& best) {
  const bool narrow = over.count() <= INT32_MAX;
  const Tensor found = is_floating_point(x.dtype()) ? Tensor((x == best) | isnan(x)) : x == best;
  const Tensor places = over.places().to(narrow ? DType::Int32 : DType::Int64);
  return over.result(over.combine(where(found, places, over.count()), Combine::Min), DType::Int64);
}

Tensor place_of_extreme(const char* op, TensorArg x, std::optional<int64_t> dim, bool keepdim,
                        Combine how) {
  const Reduction over(op, x, one_or_all(dim), keepdim);
  SINTER_CHECK(over.dtype() != DType::Bool, TypeError,
               "{}: does not take Bool; convert with to(DType::UInt8)", op);
  over.need_real();
  over.need_elements();
  return compose([&] {
    const Tensor values = over.input();
    return place_of(over, values, over.combine(values, how));
  });
}

ValuesAndIndices extreme_and_place(const Reduction& over, Combine how) {
  over.need_real();
  over.need_elements();
  const graph::Composite composite;
  const ValuesAndIndices result = [&]() -> ValuesAndIndices {
    const Tensor values = over.input(), best = over.combine(values, how);
    // If `best` itself were a result, the search would wait for it in a kernel of its own.
    return {over.result(best.clone(), over.dtype()), place_of(over, values, best)};
  }();
  composite.finish({result.values, result.indices});
  return result;
}

// The squared distances from the mean, summed. The mean is rounded, and far from zero that error
// rivals the spread; the distances then do not sum to zero, and what they sum to takes it out.
Tensor scatter_about_mean(const Reduction& over, const Tensor& x) {
  if (is_complex(x.dtype()))
    return scatter_about_mean(over, x.real()) + scatter_about_mean(over, x.imag());
  const Tensor distances = x - over.sum(x) / over.count();
  const Tensor excess = over.sum(distances);
  return relu(over.sum(square(distances)) - excess * (excess / over.count()));
}

Tensor variance(const Reduction& over, Scalar correction) {
  over.need_inexact();
  const double freedom = std::fmax(static_cast<double>(over.count()) - correction.real(), 0);
  return scatter_about_mean(over, over.input()) / freedom;
}

Tensor vector_norm(const Reduction& over, const Tensor& x, double p) {
  if (p == 2 && !is_complex(x.dtype())) return sqrt(over.sum(square(x)));
  if (p == 2) return sqrt(over.sum(square(x.real()) + square(x.imag())));
  if (p == 1) return over.sum(abs(x));
  if (p == 0) return over.sum((x != 0).to(DType::Int64));
  if (std::isinf(p)) return over.combine(abs(x), p > 0 ? Combine::Max : Combine::Min);
  return pow(over.sum(pow(abs(x), p)), 1 / p);
}

// `finish` gets each element less its row's largest, which keeps every exponential at most 1.
template <class Finish>
Tensor from_shifted_rows(const char* op, TensorArg x, int64_t dim, Finish finish) {
  const Reduction over(op, x, dim, true);
  const IntList sizes = x->sizes();
  if (x->numel() == 0) return empty(sizes, over.dtype());
  SINTER_CHECK(is_floating_point(over.dtype()), TypeError,
               "{}: needs a floating dtype, not {}; convert with to(DType::Float32)", op,
               over.dtype());
  return compose([&] {
    const Tensor values = over.input();
    const Tensor shifted = values - over.combine(values, Combine::Max);
    return detail::reshape_result(op, finish(over, shifted), sizes, over.dtype());
  });
}

// Kernels cannot accumulate complex products, so each round doubles the factors that an element
// has taken in.
Tensor running_complex_product(Tensor x, int64_t dim) {
  const int64_t size = x.size(dim);
  for (int64_t reach = 1; reach < size; reach *= 2)
    x = cat({x.slice(dim, 0, reach), x.slice(dim, reach) * x.slice(dim, 0, size - reach)}, dim);
  return x;
}

// A running total takes its terms one at a time, and in Float32 would stall at 2^24 of them. As in
// PyTorch, it is held in the next wider type.
DType running_dtype(DType dtype) {
  if (dtype == DType::Float32) return DType::Float64;
  return dtype == DType::Complex64 ? DType::Complex128 : rules::widened_dtype(dtype);
}

Tensor running(const char* op, TensorArg x, int64_t dim, Combine how) {
  const LayoutRef layout = make_layout(op, graph::layout_of(op, *x).sizes);
  const size_t along = rules::wrap_dim(op, dim, layout->rank());
  const DType dtype = total_dtype(x->dtype());
  return compose([&] {
    if (layout->numel <= 1) return graph::copy(x, layout, dtype);
    const Tensor terms = Tensor(x).to(running_dtype(dtype));
    if (is_complex(dtype) && how == Combine::Product)
      return graph::copy(running_complex_product(terms, dim), layout, dtype);
    return graph::scan(terms, how, along, layout, dtype);
  });
}

Tensor complex_product(const Tensor& x, std::optional<int64_t> dim) {
  if (!dim || x.dim() == 0) return complex_product(x.reshape(-1), 0);
  return running_complex_product(x, *dim).narrow(*dim, -1, 1).clone();
}

}  // namespace

Tensor sum(TensorArg x, const IntList& dims, bool keepdim) {
  const Reduction over("sum", x, dims, keepdim);
  const DType dtype = total_dtype(over.dtype());
  return compose([&] { return over.result(over.sum(over.input(dtype)), dtype); });
}

Tensor prod(TensorArg x, std::optional<int64_t> dim, bool keepdim) {
  const Reduction over("prod", x, one_or_all(dim), keepdim);
  const DType dtype = total_dtype(over.dtype());
  return compose([&] {
    if (is_complex(dtype) && over.count() > 0)
      return over.result(complex_product(over.input(), dim), dtype);
    return over.result(over.combine(over.input(dtype), Combine::Product), dtype);
  });
}

Tensor mean(TensorArg x, const IntList& dims, bool keepdim) {
  const Reduction over("mean", x, dims, keepdim);
  over.need_inexact();
  return compose([&] { return over.result(over.sum(over.input()) / over.count(), over.dtype()); });
}

Tensor count_nonzero(TensorArg x, const IntList& dims) {
  const Reduction over("count_nonzero", x, dims, false);
  return compose([&] {
    return over.result(over.sum(over.input(DType::Bool).to(DType::Int64)), DType::Int64);
  });
}

Tensor any(TensorArg x, const IntList& dims, bool keepdim) {
  return truth({"any", x, dims, keepdim}, Combine::Max);
}

Tensor all(TensorArg x, const IntList& dims, bool keepdim) {
  return truth({"all", x, dims, keepdim}, Combine::Min);
}

Tensor amax(TensorArg x, const IntList& dims, bool keepdim) {
  return extreme({"amax", x, dims, keepdim}, Combine::Max);
}

Tensor amin(TensorArg x, const IntList& dims, bool keepdim) {
  return extreme({"amin", x, dims, keepdim}, Combine::Min);
}

Tensor argmax(TensorArg x, std::optional<int64_t> dim, bool keepdim) {
  return place_of_extreme("argmax", x, dim, keepdim, Combine::Max);
}

Tensor argmin(TensorArg x, std::optional<int64_t> dim, bool keepdim) {
  return place_of_extreme("argmin", x, dim, keepdim, Combine::Min);
}

Tensor max(TensorArg x) { return extreme({"max", x, {}, false}, Combine::Max); }
Tensor min(TensorArg x) { return extreme({"min", x, {}, false}, Combine::Min); }
Tensor max(const Tensor& a, const Tensor& b) { return maximum(a, b); }
Tensor min(const Tensor& a, const Tensor& b) { return minimum(a, b); }

ValuesAndIndices max(TensorArg x, int64_t dim, bool keepdim) {
  return extreme_and_place({"max", x, dim, keepdim}, Combine::Max);
}

ValuesAndIndices min(TensorArg x, int64_t dim, bool keepdim) {
  return extreme_and_place({"min", x, dim, keepdim}, Combine::Min);
}

Tensor var(TensorArg x, const IntList& dims, Scalar correction, bool keepdim) {
  const Reduction over("var", x, dims, keepdim);
  return compose(
      [&] { return over.result(variance(over, correction), rules::real_dtype(over.dtype())); });
}

Tensor stddev(TensorArg x, const IntList& dims, Scalar correction, bool keepdim) {
  const Reduction over("stddev", x, dims, keepdim);
  return compose([&] {
    return over.result(sqrt(variance(over, correction)), rules::real_dtype(over.dtype()));
  });
}

Tensor norm(TensorArg x, Scalar p, const IntList& dims, bool keepdim) {
  const Reduction over("norm", x, dims, keepdim);
  over.need_inexact();
  SINTER_CHECK(p.kind() != Scalar::Kind::Complex, ValueError, "norm: the order {} is not real", p);
  if (p.real() < 0 || std::isinf(p.real())) over.need_elements();
  return compose([&] {
    return over.result(vector_norm(over, over.input(), p.real()), rules::real_dtype(over.dtype()));
  });
}

Tensor logsumexp(TensorArg x, const IntList& dims, bool keepdim) {
  const Reduction over("logsumexp", x, dims, keepdim);
  const DType dtype = rules::floating_dtype(over.dtype());
  return compose([&] {
    const Tensor values = over.input(dtype);
    const Tensor largest = over.combine(values.real(), Combine::Max);
    const Tensor shift = where(isinf(largest), 0, largest);
    return over.result(log(over.sum(exp(values - shift))) + shift, dtype);
  });
}

Tensor softmax(TensorArg x, int64_t dim) {
  return from_shifted_rows("softmax", x, dim, [](const Reduction& over, const Tensor& shifted) {
    const Tensor weights = exp(shifted);
    return weights * reciprocal(over.sum(weights));
  });
}

Tensor log_softmax(TensorArg x, int64_t dim) {
  return from_shifted_rows("log_softmax", x, dim, [](const Reduction& over, const Tensor& shifted) {
    return shifted - log(over.sum(exp(shifted)));
  });
}

Tensor cumsum(TensorArg x, int64_t dim) { return running("cumsum", x, dim, Combine::Sum); }
Tensor cumprod(TensorArg x, int64_t dim) { return running("cumprod", x, dim, Combine::Product); }

}  // namespace sinter
