// Running totals and extremes, which are scans.
#include <cmath>
#include <sinter/reductions.hpp>

#include "rules/dims.hpp"
#include "rules/promotion.hpp"
#include "tensor/complex_products.hpp"
#include "tensor/reduction.hpp"
#include "tensor/scan.hpp"

namespace sinter {
namespace {

using List = std::vector<Tensor>;

// One call: its input, which has a dimension even if the user's has none.
class Running {
 public:
  Running(const char* op, TensorArg x, int64_t dim)
      : op_(op),
        sizes_(graph::layout_of(op, *x).sizes),
        dim_(static_cast<int64_t>(rules::wrap_dim(op, dim, sizes_.size()))),
        x_(detail::at_least_1d(std::move(x))) {}

  const Tensor& input() const { return x_; }

  Tensor filled(Scalar value, DType dtype) const {
    IntList sizes = x_.sizes();
    sizes.erase(dim_);
    return graph::copy(value, make_layout(op_, sizes), dtype);
  }

  // Each element's place along the dimension.
  Tensor places() const {
    IntList sizes = IntList::filled(x_.dim(), 1);
    sizes[dim_] = x_.size(dim_);
    return graph::positions(make_layout(op_, sizes));
  }

  template <class Body>
  List outputs(const List& state, const List& inputs, Body body) const {
    List all = detail::scan(op_, state, inputs, detail::ScanBody(body), {.dim = dim_},
                            detail::Stacking::RowMajor)
                   .outputs;
    for (Tensor& t : all) {
      if (t.numel() == 0) t = graph::with_fault_of(std::move(t), {x_});
      if (sizes_.empty()) t = t.view(sizes_);
    }
    return all;
  }

 private:
  const char* op_;
  IntList sizes_;
  int64_t dim_;
  Tensor x_;
};

// A running total takes its terms one at a time, and in Float32 would stall at 2^24 of them. As in
// PyTorch, it is held in the next wider type.
DType widest(DType dtype) {
  if (is_complex(dtype)) return DType::Complex128;
  return is_floating_point(dtype) ? DType::Float64 : dtype;
}

template <class Combine>
Tensor totals(const Running& over, Scalar identity, DType held, DType dtype, Combine combine) {
  return over.outputs({over.filled(identity, held)}, {over.input()},
                      [&](const List& state, const List& items) -> Scanned {
                        const Tensor total = combine(state[0], items[0].to(held));
                        return {{total}, {total.to(dtype)}};
                      })[0];
}

// As in PyTorch, the last of equal elements counts, and a NaN from where it appears.
template <class Beats>
ValuesAndIndices extremes(const char* op, TensorArg x, int64_t dim, Beats beats) {
  const graph::Composite composite;
  const Running over(op, std::move(x), dim);
  const Tensor& input = over.input();
  detail::check_ordered(op, input.dtype());
  const List none = {over.filled(0, input.dtype()), over.filled(0, DType::Int64)};
  const List both = over.outputs(
      none, {input, over.places()}, [&](const List& best, const List& items) -> Scanned {
        const Tensor wins = beats(items[0], best[0]) | (isnan(items[0]) | (items[1] == 0));
        const List next = {where(wins, items[0], best[0]), where(wins, items[1], best[1])};
        return {next, next};
      });
  composite.finish(both);
  return {both[0], both[1]};
}

}  // namespace

Tensor cumsum(TensorArg x, int64_t dim) {
  return detail::compose([&] {
    const Running over("cumsum", std::move(x), dim);
    const DType dtype = detail::total_dtype(over.input().dtype());
    return totals(over, 0, rules::is_half(dtype) ? DType::Float32 : widest(dtype), dtype,
                  [](const Tensor& a, const Tensor& b) { return a + b; });
  });
}

// A product of halves needs the range of the widest type.
Tensor cumprod(TensorArg x, int64_t dim) {
  const char* op = "cumprod";
  const Layout& layout = graph::layout_of(op, *x);
  const DType dtype = detail::total_dtype(x->dtype());
  const size_t along = rules::wrap_dim(op, dim, layout.rank());
  return detail::compose([&] {
    if (is_complex(dtype) && layout.numel <= 1)
      return graph::copy(std::move(x), make_layout(op, layout.sizes), dtype);
    if (is_complex(dtype))
      return detail::complex_products(op, Tensor(std::move(x)), along, detail::Products::Running);
    return totals({op, std::move(x), dim}, 1, widest(dtype), dtype,
                  [](const Tensor& a, const Tensor& b) { return a * b; });
  });
}

Tensor logcumsumexp(TensorArg x, int64_t dim) {
  return detail::compose([&] {
    const Running over("logcumsumexp", std::move(x), dim);
    const DType dtype = over.input().dtype();
    SINTER_CHECK(
        !rules::is_integral(dtype), TypeError,
        "logcumsumexp: needs a floating or complex dtype, not {}; convert with to(DType::Float32)",
        dtype);
    return totals(over, -INFINITY, widest(dtype), dtype,
                  [](const Tensor& a, const Tensor& b) { return logaddexp(a, b); });
  });
}

ValuesAndIndices cummax(TensorArg x, int64_t dim) {
  return extremes("cummax", std::move(x), dim,
                  [](const Tensor& a, const Tensor& b) { return a >= b; });
}

ValuesAndIndices cummin(TensorArg x, int64_t dim) {
  return extremes("cummin", std::move(x), dim,
                  [](const Tensor& a, const Tensor& b) { return a <= b; });
}

}  // namespace sinter
