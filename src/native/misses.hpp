// The kernels that the loaded bundles lack, for bundle_misses() and the log.
#pragma once

#include <functional>
#include <string>

#include "support/bytes.hpp"

namespace sinter::native {

/// Gives BundleMiss::reason. That takes the planner, and time, so it is called only when somebody
/// will read the answer.
using Explainer = std::function<std::string()>;

/// `explainer` may be null.
void note_miss(ByteSpan program, const Explainer* explainer);

}  // namespace sinter::native
