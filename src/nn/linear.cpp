// The dense layer.
#include <sinter/nn/layers.hpp>

#include "nn/parameters.hpp"
#include "rules/broadcast.hpp"
#include "tensor/compose.hpp"
#include "tensor/contraction.hpp"
#include "tensor/inner_products.hpp"

namespace sinter::nn {

Tensor linear(TensorArg x, TensorArg weight, const Tensor& bias) {
  const char* op = "linear";
  const IntList input = graph::layout_of(op, *x).sizes;
  const IntList matrix = graph::layout_of(op, *weight).sizes;
  SINTER_CHECK(
      !input.empty() && (matrix.size() == 1 || matrix.size() == 2) && input.back() == matrix.back(),
      ShapeError,
      "{}: the input has sizes {} and the weight {}; they must be [..., inputs] and "
      "[outputs, inputs]",
      op, input, matrix);
  const DType dtype = detail::dtype_of_factors(op, *x, *weight);
  const bool is_matrix = matrix.size() == 2;
  IntList sizes = input;
  sizes.erase(sizes.size() - 1);
  if (is_matrix) sizes.push_back(matrix[0]);
  check_bias_dtype(op, bias, dtype);
  SINTER_CHECK(!bias.defined() || rules::broadcasts_to(bias.sizes(), sizes), ShapeError,
               "{}: a bias of sizes {} does not broadcast to the result's {}", op, bias.sizes(),
               sizes);
  return detail::compose([&] {
    const Tensor rows(std::move(x));
    Tensor sums = detail::inner_products(op, is_matrix ? rows.unsqueeze(-2) : rows,
                                         Tensor(std::move(weight)), 1);
    return detail::reshape_result(op, plus_bias(std::move(sums), bias), sizes, dtype);
  });
}

}  // namespace sinter::nn
