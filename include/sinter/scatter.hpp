// Writing to the places that indices or a mask name. The functions are rows of scatter.def.
#pragma once

#include "tensor.hpp"

namespace sinter {

/// How `scatter_reduce` combines the values that meet in one element.
enum class Reduction { Sum, Prod, Mean, Amax, Amin };

#define SINTER_FUNCTION(Result, name, ...) \
  SINTER_API Result name(TensorArg x __VA_OPT__(, ) __VA_ARGS__);
#include "scatter.def"
#undef SINTER_FUNCTION

}  // namespace sinter
