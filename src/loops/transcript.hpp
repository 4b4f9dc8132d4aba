// From a loop tree to its program.
#pragma once

#include "loops/sweep_writer.hpp"

namespace sinter::loops {

void transcribe(const Tree& tree, SweepWriter& writer);

}  // namespace sinter::loops
