// The functions of neural networks, in namespace sinter::nn. sinter.hpp does not include them.
#pragma once

#include "nn/convolution.hpp"
#include "nn/layers.hpp"
#include "nn/pooling.hpp"
#include "nn/resampling.hpp"
#include "sinter.hpp"
