// The reductions and running totals that are told their dtype.
#include <sinter/reductions.hpp>

#include "support/check.hpp"
#include "tensor/compose.hpp"

namespace sinter {
namespace {

// Integers are summed in Int64, which wraps as any narrower dtype would have.
template <class Op>
Tensor in_dtype(TensorArg x, DTypeArg given, Op op) {
  return detail::compose([&] { return op(Tensor(std::move(x)).to(given.dtype)).to(given.dtype); });
}

}  // namespace

Tensor sum(TensorArg x, const IntList& dims, bool keepdim, DTypeArg dtype) {
  return in_dtype(std::move(x), dtype, [&](const Tensor& t) { return sum(t, dims, keepdim); });
}
Tensor sum(TensorArg x, const IntList& dims, DTypeArg dtype) {
  return sum(std::move(x), dims, false, dtype);
}
Tensor sum(TensorArg x, DTypeArg dtype) { return sum(std::move(x), {}, dtype); }

Tensor mean(TensorArg x, const IntList& dims, bool keepdim, DTypeArg dtype) {
  return in_dtype(std::move(x), dtype, [&](const Tensor& t) { return mean(t, dims, keepdim); });
}
Tensor mean(TensorArg x, const IntList& dims, DTypeArg dtype) {
  return mean(std::move(x), dims, false, dtype);
}
Tensor mean(TensorArg x, DTypeArg dtype) { return mean(std::move(x), {}, dtype); }

Tensor prod(TensorArg x, std::optional<int64_t> dim, bool keepdim, DTypeArg dtype) {
  return in_dtype(std::move(x), dtype, [&](const Tensor& t) { return prod(t, dim, keepdim); });
}
Tensor prod(TensorArg x, std::optional<int64_t> dim, DTypeArg dtype) {
  return prod(std::move(x), dim, false, dtype);
}
Tensor prod(TensorArg x, DTypeArg dtype) { return prod(std::move(x), {}, dtype); }

Tensor softmax(TensorArg x, int64_t dim, DTypeArg dtype) {
  return in_dtype(std::move(x), dtype, [&](const Tensor& t) { return softmax(t, dim); });
}
Tensor log_softmax(TensorArg x, int64_t dim, DTypeArg dtype) {
  return in_dtype(std::move(x), dtype, [&](const Tensor& t) { return log_softmax(t, dim); });
}
Tensor cumsum(TensorArg x, int64_t dim, DTypeArg dtype) {
  return in_dtype(std::move(x), dtype, [&](const Tensor& t) { return cumsum(t, dim); });
}
Tensor cumprod(TensorArg x, int64_t dim, DTypeArg dtype) {
  return in_dtype(std::move(x), dtype, [&](const Tensor& t) { return cumprod(t, dim); });
}

// The norm of complex numbers is real.
Tensor norm(TensorArg x, Scalar p, const IntList& dims, bool keepdim, DTypeArg dtype) {
  SINTER_CHECK(can_cast(x->dtype(), dtype.dtype), TypeError,
               "norm: the input is {}, which the dtype {} cannot hold; give one of its kind",
               x->dtype(), dtype.dtype);
  return detail::compose(
      [&] { return norm(Tensor(std::move(x)).to(dtype.dtype), p, dims, keepdim); });
}

}  // namespace sinter
