#pragma once

#include <functional>

#include "differential/generator.hpp"

namespace sinter::test {

/// Shrinks a long script for as long as `fails` holds. That gets only scripts whose variables and
/// sizes fit. If it throws a user's error, such as for an index out of range, it does not hold.
Script shrink_long(Case failing, const std::function<bool(const Script&)>& fails);

}  // namespace sinter::test
