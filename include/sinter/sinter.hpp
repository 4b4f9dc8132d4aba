// sinter: tensors that behave like eager PyTorch and run as fused native kernels.
#pragma once

#include "bundles.hpp"
#include "engine.hpp"
#include "error.hpp"
#include "factories.hpp"
#include "index.hpp"
#include "io.hpp"
#include "products.hpp"
#include "profile.hpp"
#include "reductions.hpp"
#include "scan.hpp"
#include "scatter.hpp"
#include "sorting.hpp"
#include "structure.hpp"
#include "tensor.hpp"
