// Programs as bytes: what a kernel's key is made from, and what recordings and the plugin take.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernel/program.hpp"

namespace sinter::kernel {

std::vector<uint8_t> serialize(const Program& program);

/// Throws ValueError unless `bytes` are one whole program that `verify` accepts.
Program deserialize(std::span<const uint8_t> bytes);

/// Throws ValueError, naming the instruction, if `program` breaks a rule of program.hpp.
void verify(const Program& program);

}  // namespace sinter::kernel
