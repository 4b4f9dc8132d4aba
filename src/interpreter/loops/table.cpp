#include "interpreter/loops/level.hpp"

namespace sinter::interpreter::SINTER_LEVEL {

extern constinit const Loops kLoops = {.vector_bytes = kVectorBytes,
                                       .arithmetic = arithmetic_handler,
                                       .function = function_handler,
                                       .chain = chain_handler,
                                       .tight_loop = tight_loop_handler,
                                       .extreme = extreme_handler,
                                       .reduce = reduce_handler,
                                       .move = move_handler,
                                       .scatter = scatter_handler,
                                       .channels = channels_handler,
                                       .ramp = ramp,
                                       .transpose = transpose,
                                       .products = products,
                                       .lanes = lanes};

}  // namespace sinter::interpreter::SINTER_LEVEL
