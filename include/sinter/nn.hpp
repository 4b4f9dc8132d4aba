// The functions of neural networks, in namespace sinter::nn. sinter.hpp does not include them.
#pragma once

#include "nn/activations.hpp"
#include "nn/convolution.hpp"
#include "nn/layers.hpp"
#include "nn/losses.hpp"
#include "nn/pooling.hpp"
#include "nn/resampling.hpp"
#include "sinter.hpp"
