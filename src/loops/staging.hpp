// Which operands go through tiles in scratch, in which a vector loop finds them contiguous.
#pragma once

#include "loops/schedule.hpp"

namespace sinter::loops {

/// Stages the inputs that run across `schedule.vector`, and returns the axis along which they are
/// contiguous. That must become the rows.
int stage_transposed_inputs(const Nest& nest, Schedule& schedule);

/// The same for the outputs.
int stage_transposed_outputs(const Nest& nest, Schedule& schedule);

/// Whether a vector loop along `axis` would be left with loads to gather, whatever is staged.
bool gathers_too_much(const Nest& nest, int axis);

/// Stages what is contiguous along one of the `serial` axes, which no vector loop takes. Returns
/// false if some of it cannot be.
bool stage_rows(const Nest& nest, Axes serial, Schedule& schedule);

/// Stages the strided inputs that many rows would otherwise each pick apart again.
void stage_repeated_inputs(const Nest& nest, Schedule& schedule);

}  // namespace sinter::loops
