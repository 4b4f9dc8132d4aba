// Terms that have the bits of one that is there already.
#pragma once

#include "loops/dataflow.hpp"

namespace sinter::loops {

/// A term of `flow` that can stand for `term`, whose operands are in `flow`; or -1.
int equal_term(const Dataflow& flow, const Term& term);

}  // namespace sinter::loops
