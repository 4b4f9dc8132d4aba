// Turning a reduction that would run along its terms into one that runs across its results, with a
// result in each lane. No lanes then have to be folded, and what follows runs in vectors too.
#pragma once

#include "loops/nest.hpp"

namespace sinter::loops {

/// Takes the loops over runs and chunks from the reductions of short rows.
void bare_short_rows(Nest& nest);

/// Turns the minima and the like whose inputs stay contiguous or in registers that way.
void turn_all_pairs(Nest& nest);

/// Whether the steps of a recurrence go along contiguous rows, one for each of its sequences.
bool steps_along_rows(const Nest& nest);

/// Whether a step of a recurrence has hardly more than a running total's arithmetic.
bool has_cheap_steps(const Nest& nest);

/// The axes of the short rows that are reduced, or that a recurrence steps along.
Axes rows_to_turn(const Nest& nest);

/// Turns the reductions over `rows`. Their operands then have to be transposed.
void turn_rows(Nest& nest, Axes rows);

}  // namespace sinter::loops
