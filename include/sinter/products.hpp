// `einsum` and its relatives, most of which are rows of products.def. They are lazy, and have the
// same bits everywhere.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "tensor.hpp"

namespace sinter {

#define SINTER_FUNCTION(Result, name, ...) \
  SINTER_API Result name(TensorArg x __VA_OPT__(, ) __VA_ARGS__);
#include "products.def"
#undef SINTER_FUNCTION

/// A sum of products in Einstein's notation, such as `einsum("bij,bjk->bik", {a, b})`. Temporaries
/// in a list that is written in the call are taken over; a named list is only read.
SINTER_API Tensor einsum(std::string_view equation, std::initializer_list<TensorArg>&& operands);
SINTER_API Tensor einsum(std::string_view equation, std::span<const TensorArg> operands);
SINTER_API Tensor einsum(std::string_view equation, const std::vector<Tensor>& operands);

}  // namespace sinter
