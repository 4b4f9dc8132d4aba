// The kernels that the process knows: all that are in use, and the most recent of the others.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "native/kernel.hpp"

namespace sinter::native {

/// Beyond either of these, kernels that nobody holds are dropped, with their code.
inline constexpr size_t kMaxKernels = 1024, kMaxKernelInstructions = 256 * 1024;

std::vector<std::shared_ptr<Kernel>> known_kernels();

}  // namespace sinter::native
