// The functions of sinter.hpp that have many optional arguments, or several overloads.
#include "signature.hpp"

namespace conformance {
namespace {

#define IN_PLACE(name, ...)                                                                      \
  ADD(#name,                                                                                     \
      ([](Spelling, const Tensor& x, const auto&... rest) { return x.name(rest...), nullptr; }), \
      __VA_ARGS__)

void add_order(Table& table) {
  METHOD(msort, 1, Tensor);
  METHOD(kthvalue, 2, Tensor, int64_t, int64_t, bool);
  METHOD(median, 1, Tensor, int64_t, bool);
  METHOD(quantile, 2, Tensor, Operand, Dim, bool, sinter::QuantileInterpolation);
  NAMED_METHOD("unique_elements", unique, 1, Tensor, bool, bool, bool, Dim);
  METHOD(unique_consecutive, 1, Tensor, bool, bool, Dim);
  METHOD(isin, 2, Tensor, Operand, bool, bool);
  FUNCTION(sinter, isin, 2, Scalar, Tensor, bool, bool);
  METHOD(nanmedian, 1, Tensor, int64_t, bool);
  METHOD(nanquantile, 2, Tensor, Operand, Dim, bool, sinter::QuantileInterpolation);
  FUNCTION(sinter, searchsorted, 4, Tensor, Operand, sinter::Side, Tensor);
}

void add_running(Table& table) {
  METHOD(cummax, 2, Tensor, int64_t);
  METHOD(cummin, 2, Tensor, int64_t);
  METHOD(logcumsumexp, 2, Tensor, int64_t);
}

sinter::Reduction reduction_named(const std::string& word) {
  return word == "Add" ? sinter::Reduction::Sum : sinter::Reduction::Prod;
}

void add_scatters(Table& table) {
#define BOTH(name, ...)      \
  METHOD(name, __VA_ARGS__); \
  IN_PLACE(name##_, __VA_ARGS__)
  BOTH(scatter, 4, Tensor, int64_t, Tensor, Operand);
  BOTH(scatter_add, 4, Tensor, int64_t, Tensor, Tensor);
  BOTH(scatter_reduce, 5, Tensor, int64_t, Tensor, Operand, sinter::Reduction, bool);
  BOTH(index_add, 4, Tensor, int64_t, Tensor, Tensor, Scalar);
  BOTH(index_copy, 4, Tensor, int64_t, Tensor, Tensor);
  BOTH(index_fill, 4, Tensor, int64_t, Tensor, Operand);
  BOTH(masked_fill, 3, Tensor, Tensor, Operand);
  BOTH(masked_scatter, 3, Tensor, Tensor, Tensor);
#undef BOTH
  // PyTorch's `reduce` in scatter.
  const auto reducing = [](Spelling, const Tensor& x, int64_t dim, const Tensor& index,
                           const Operand& source, const std::string& word) {
    return scatter_reduce(x, dim, index, source, reduction_named(word));
  };
  const auto reducing_in_place = [](Spelling, const Tensor& x, int64_t dim, const Tensor& index,
                                    const Operand& source, const std::string& word) {
    x.scatter_reduce_(dim, index, source, reduction_named(word));
    return nullptr;
  };
  ADD("scatter", reducing, 5, Tensor, int64_t, Tensor, Operand, std::string);
  ADD("scatter_", reducing_in_place, 5, Tensor, int64_t, Tensor, Operand, std::string);
  METHOD(index_put, 3, Tensor, Items, Tensor, bool);
  METHOD(bincount, 1, Tensor, optional<Tensor>, int64_t);
  METHOD(histc, 1, Tensor, int64_t, Scalar, Scalar);
}

void add_products(Table& table) {
  FUNCTION(sinter, einsum, 2, std::string, Tensors);
  METHOD(tensordot, 2, Tensor, Tensor, int64_t);
  METHOD(tensordot, 4, Tensor, Tensor, IntList, IntList);
  METHOD(inner, 2, Tensor, Tensor);
  METHOD(addmm, 3, Tensor, Tensor, Tensor, Scalar, Scalar);
  METHOD(kron, 2, Tensor, Tensor);
  METHOD(cdist, 2, Tensor, Tensor, double);
  METHOD(mm, 2, Tensor, Tensor);
  METHOD(bmm, 2, Tensor, Tensor);
  METHOD(cross, 2, Tensor, Tensor, Dim);
}

void add_elementwise(Table& table) {
  METHOD(round, 2, Tensor, int64_t);
  METHOD(logit, 2, Tensor, double);
  FUNCTION(sinter, softplus, 2, Tensor, Scalar, Scalar);
  FUNCTION(sinter, nan_to_num, 2, Tensor, optional<double>, optional<double>, optional<double>);
  FUNCTION(sinter, clamp, 2, Tensor, optional<Operand>, optional<Operand>);
  FUNCTION(sinter, lerp, 3, Tensor, Tensor, Scalar);
  FUNCTION(sinter, div, 3, Scalar, Tensor, sinter::Rounding);
  IN_PLACE(div_, 3, Tensor, Operand, sinter::Rounding);
  IN_PLACE(clamp_, 2, Tensor, optional<Operand>, optional<Operand>);
  METHOD(isclose, 2, Tensor, Tensor, double, double, bool);
  METHOD(allclose, 2, Tensor, Tensor, double, double, bool);
  METHOD(equal, 2, Tensor, Tensor);
}

void add_statistics(Table& table) {
#define TYPED(name, Dims)               \
  METHOD(name, 2, Tensor, DType);       \
  METHOD(name, 3, Tensor, Dims, DType); \
  METHOD(name, 4, Tensor, Dims, bool, DType)
  TYPED(sum, IntList);
  TYPED(mean, IntList);
  TYPED(prod, Dim);
#undef TYPED
  METHOD(softmax, 3, Tensor, int64_t, DType);
  METHOD(log_softmax, 3, Tensor, int64_t, DType);
  METHOD(cumsum, 3, Tensor, int64_t, DType);
  METHOD(cumprod, 3, Tensor, int64_t, DType);
  METHOD(norm, 5, Tensor, Scalar, IntList, bool, DType);
  METHOD(argmax, 2, Tensor, Dim, bool);
  METHOD(argmin, 2, Tensor, Dim, bool);
  METHOD(nansum, 1, Tensor, IntList, bool, optional<DType>);
  METHOD(nanmean, 1, Tensor, IntList, bool, optional<DType>);
  METHOD(aminmax, 1, Tensor, Dim, bool);
  METHOD(var, 1, Tensor, IntList, Scalar, bool);
  METHOD(stddev, 1, Tensor, IntList, Scalar, bool);
  METHOD(var_mean, 1, Tensor, IntList, Scalar, bool);
  METHOD(std_mean, 1, Tensor, IntList, Scalar, bool);
  METHOD(cov, 1, Tensor, int64_t, optional<Tensor>, optional<Tensor>);
  METHOD(corrcoef, 1, Tensor);
  METHOD(trace, 1, Tensor);

  // PyTorch's schemas say `unbiased` for a correction of 1.
  const auto spread = []<auto function>() {
    return [](Spelling, const Tensor& x, const auto&... given) {
      const auto with = [&](const IntList& dims, bool unbiased, bool keepdim = false) {
        return function(x, dims, int{unbiased}, keepdim);
      };
      if constexpr (sizeof...(given) == 1)
        return with({}, given...);
      else
        return with(given...);
    };
  };
  ADD("var_mean", spread.operator()<sinter::var_mean>(), 2, Tensor, bool);
  ADD("var_mean", spread.operator()<sinter::var_mean>(), 3, Tensor, IntList, bool, bool);
  ADD("std_mean", spread.operator()<sinter::std_mean>(), 2, Tensor, bool);
  ADD("std_mean", spread.operator()<sinter::std_mean>(), 3, Tensor, IntList, bool, bool);
}

void add_shapes(Table& table) {
  NAMED_METHOD("pad_by_mode", pad, 3, Tensor, IntList, sinter::PadMode);
  METHOD(diff, 4, Tensor, int64_t, int64_t, optional<Tensor>, optional<Tensor>);
  METHOD(diag, 1, Tensor, int64_t);
  METHOD(diag_embed, 1, Tensor, int64_t, int64_t, int64_t);
  METHOD(tile, 2, Tensor, IntList);
  METHOD(repeat_interleave, 1, Tensor, Operand, Dim, Dim);
  METHOD(select_scatter, 4, Tensor, Tensor, int64_t, int64_t);
  METHOD(slice_scatter, 2, Tensor, Tensor, int64_t, Dim, Dim, int64_t);
  METHOD(fill, 2, Tensor, Operand);
  METHOD(take_along_dim, 2, Tensor, Tensor, Dim);
  METHOD(topk, 5, Tensor, int64_t, int64_t, bool, bool);
  METHOD(bernoulli, 1, Tensor, double);
  METHOD(multinomial, 2, Tensor, int64_t, bool);
  FUNCTION(sinter, meshgrid, 2, Tensors, sinter::Indexing);
  FUNCTION(sinter, broadcast_shapes, 1, std::vector<IntList>);
  FUNCTION(sinter, broadcast_tensors, 1, Tensors);
}

void add_further_views(Table& table) {
  METHOD(movedim, 3, Tensor, IntList, IntList);
  METHOD(broadcast_to, 2, Tensor, IntList);
  METHOD(split_with_sizes, 2, Tensor, IntList, int64_t);
  METHOD(view_as_real, 1, Tensor);
  METHOD(view_as_complex, 1, Tensor);
  ONLY_METHOD(view, 2, Tensor, DType);
  ONLY_METHOD(squeeze, 2, Tensor, Ints);
  ONLY_METHOD(split, 3, Tensor, Ints, int64_t);
  ONLY_METHOD(diagonal, 3, Tensor, int64_t, int64_t);
  ONLY_METHOD(slice, 5, Tensor, int64_t, Dim, Dim, int64_t);
  ONLY_METHOD(as_strided, 4, Tensor, IntList, IntList, Dim);
  ONLY_METHOD(unbind, 1, Tensor, int64_t);
  ONLY_METHOD(mT, 1, Tensor);
  ONLY_METHOD(to, 3, Tensor, DType, MemoryFormat);
}

void add_further_factories(Table& table) {
  using sinter::Options;
  FUNCTION(sinter, eye, 3, int64_t, int64_t, Options);
  FUNCTION(sinter, linspace, 4, Scalar, Scalar, int64_t, Options);
  FUNCTION(sinter, scalar_tensor, 2, Scalar, Options);
  FUNCTION(sinter, empty_strided, 3, IntList, IntList, Options);
  FUNCTION(sinter, randn, 2, IntList, Options);
  FUNCTION(sinter, rand_like, 2, Tensor, Options);
  FUNCTION(sinter, randn_like, 2, Tensor, Options);
}

}  // namespace

void add_functions(Table& table) {
  for (auto add : {add_running, add_scatters, add_order, add_products, add_elementwise,
                   add_statistics, add_shapes, add_further_views, add_further_factories})
    add(table);
}

}  // namespace conformance
