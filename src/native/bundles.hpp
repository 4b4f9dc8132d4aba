// The bundles that this process has loaded.
#pragma once

#include <optional>

#include "native/formats.hpp"

namespace sinter::native {

/// Loads SINTER_BUNDLE unless that has been tried, so a bad file throws only once.
void load_environment_bundle();

/// How many have been loaded.
int bundle_count();
/// Whether one holds code for `program` that runs on `machine`.
bool is_bundled(ByteSpan program, Isa machine);
/// The best code for `program` that runs on `machine`. It stays valid for good. Finding none counts
/// for bundle_misses().
std::optional<CodeView> bundled_code(ByteSpan program, Isa machine);

}  // namespace sinter::native
