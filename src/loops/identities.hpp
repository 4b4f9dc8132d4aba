// Terms that have the bits of one that is there already.
#pragma once

#include "loops/dataflow.hpp"

namespace sinter::loops {

/// Returns a term of `flow` that can stand for `term`, and else adds that.
int add_simplified(Dataflow& flow, Term term);

}  // namespace sinter::loops
