// The bundles that this process has loaded.
#pragma once

#include <optional>
#include <vector>

#include "native/formats.hpp"

namespace sinter::native {

/// Loads SINTER_BUNDLE unless that has been tried, so a bad file throws only once.
void load_environment_bundle();

/// How many have been loaded.
int bundle_count();
/// The best code for `program` that runs on `machine`. It stays valid for good.
std::optional<CodeView> bundled_code(ByteSpan program, Isa machine);
/// The serialized problems of those whose code runs here. They stay valid for good, and have not
/// been verified.
std::vector<ByteSpan> bundled_problems();

/// Whether one was planned by another release, and so may lack any kernel.
bool has_outdated_bundle();
/// For when a kernel is missing. It warns once for each outdated bundle that has had no warning.
void warn_of_outdated_bundles();

}  // namespace sinter::native
