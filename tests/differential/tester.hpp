// Compares a fused run of a script with its run op by op, and shrinks a script that fails.
#pragma once

#include <functional>
#include <string>

#include "differential/generator.hpp"

namespace sinter::test {

/// The first statement that goes wrong and how, or nothing.
std::string find_fault(const Case& tested, Way way);

/// Runs the script again, after a change.
void update_expected(Case& changed, Way way = Way::OpByOp);

/// Gives `variable` new data with the dtype, sizes and strides of `model`.
Statement noise_like(const Outcome& model, int variable);

using Fails = std::function<bool(Case&)>;

/// Removes and simplifies statements for as long as `fails` holds. It gets cases whose `expected`
/// is out of date.
Case shrink(Case failing, const Fails& fails);

/// Nothing if the case passes; else a shrunk script as C++, and what goes wrong in it.
std::string report(const Case& tested, Way way);

/// The same with one length, which `seed` picks, changed a few times. The later runs reuse plans
/// that were made for other sizes, so a script that fails is not shrunk.
std::string report_at_other_sizes(const Case& tested, Way way, uint64_t seed);

}  // namespace sinter::test
