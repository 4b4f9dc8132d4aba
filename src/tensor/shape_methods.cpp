// The reductions and the structure ops as methods.
#include <sinter/reductions.hpp>
#include <sinter/structure.hpp>

namespace sinter {

#define SINTER_METHOD(Result, name, parameters, ...)       \
  Result TensorLike::name parameters const {               \
    return sinter::name(*this __VA_OPT__(, ) __VA_ARGS__); \
  }

// clang-format off
SINTER_METHOD(Tensor, sum, (const IntList& dims, bool keepdim), dims, keepdim)
SINTER_METHOD(Tensor, mean, (const IntList& dims, bool keepdim), dims, keepdim)
SINTER_METHOD(Tensor, amax, (const IntList& dims, bool keepdim), dims, keepdim)
SINTER_METHOD(Tensor, amin, (const IntList& dims, bool keepdim), dims, keepdim)
SINTER_METHOD(Tensor, any, (const IntList& dims, bool keepdim), dims, keepdim)
SINTER_METHOD(Tensor, all, (const IntList& dims, bool keepdim), dims, keepdim)
SINTER_METHOD(Tensor, logsumexp, (const IntList& dims, bool keepdim), dims, keepdim)
SINTER_METHOD(Tensor, prod, (std::optional<int64_t> dim, bool keepdim), dim, keepdim)
SINTER_METHOD(Tensor, argmax, (std::optional<int64_t> dim, bool keepdim), dim, keepdim)
SINTER_METHOD(Tensor, argmin, (std::optional<int64_t> dim, bool keepdim), dim, keepdim)
SINTER_METHOD(Tensor, var, (const IntList& dims, Scalar correction, bool keepdim),
              dims, correction, keepdim)
SINTER_METHOD(Tensor, stddev, (const IntList& dims, Scalar correction, bool keepdim),
              dims, correction, keepdim)
SINTER_METHOD(Tensor, norm, (Scalar p, const IntList& dims, bool keepdim), p, dims, keepdim)
SINTER_METHOD(Tensor, max, ())
SINTER_METHOD(Tensor, min, ())
SINTER_METHOD(ValuesAndIndices, max, (int64_t dim, bool keepdim), dim, keepdim)
SINTER_METHOD(ValuesAndIndices, min, (int64_t dim, bool keepdim), dim, keepdim)
SINTER_METHOD(Tensor, softmax, (int64_t dim), dim)
SINTER_METHOD(Tensor, log_softmax, (int64_t dim), dim)
SINTER_METHOD(Tensor, cumsum, (int64_t dim), dim)
SINTER_METHOD(Tensor, cumprod, (int64_t dim), dim)
SINTER_METHOD(Tensor, dot, (TensorArg other), other)
SINTER_METHOD(Tensor, matmul, (TensorArg other), other)

SINTER_METHOD(Tensor, flip, (const IntList& dims), dims)
SINTER_METHOD(Tensor, roll, (const IntList& shifts, const IntList& dims), shifts, dims)
SINTER_METHOD(Tensor, pad, (const IntList& pads, Scalar value), pads, value)
SINTER_METHOD(Tensor, pad, (const IntList& pads, PadMode mode), pads, mode)
SINTER_METHOD(Tensor, repeat, (const IntList& counts), counts)
SINTER_METHOD(Tensor, diff, (int64_t n, int64_t dim), n, dim)
SINTER_METHOD(Tensor, tril, (int64_t diagonal), diagonal)
SINTER_METHOD(Tensor, triu, (int64_t diagonal), diagonal)
SINTER_METHOD(Tensor, index_select, (int64_t dim, TensorArg index), dim, index)
SINTER_METHOD(Tensor, gather, (int64_t dim, TensorArg index), dim, index)
SINTER_METHOD(Tensor, take, (TensorArg index), index)
SINTER_METHOD(Tensor, masked_select, (TensorArg mask), mask)
SINTER_METHOD(Tensor, nonzero, ())
SINTER_METHOD(ValuesAndIndices, sort, (int64_t dim, bool descending), dim, descending)
SINTER_METHOD(Tensor, argsort, (int64_t dim, bool descending), dim, descending)
SINTER_METHOD(ValuesAndIndices, topk, (int64_t k, int64_t dim, bool largest, bool sorted),
              k, dim, largest, sorted)
// clang-format on

#undef SINTER_METHOD

}  // namespace sinter
