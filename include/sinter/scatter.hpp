// Writing to the places that indices or a mask name. Most functions are rows of scatter.def.
#pragma once

#include "tensor.hpp"

namespace sinter {

#define SINTER_FUNCTION(Result, name, ...) \
  SINTER_API Result name(TensorArg x __VA_OPT__(, ) __VA_ARGS__);
#include "scatter.def"
#undef SINTER_FUNCTION

}  // namespace sinter
