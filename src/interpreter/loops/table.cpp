#include "interpreter/loops/level.hpp"

namespace sinter::interpreter::SINTER_LEVEL {

extern constinit const Loops kLoops = {.arithmetic = arithmetic_step,
                                       .function = function_step,
                                       .chain = chain_step,
                                       .extreme = extreme_step,
                                       .reduce = reduce_step,
                                       .move = move_step,
                                       .channels = channels_step,
                                       .ramp = ramp,
                                       .transpose = transpose};

}  // namespace sinter::interpreter::SINTER_LEVEL
