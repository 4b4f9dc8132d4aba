// Whole vectors of interleaved channels, moved by wide accesses and sorted by shuffles.
#pragma once

#include "jit/memory/memory.hpp"

namespace sinter::jit {

/// Whether the target can access just the channels `wanted` of the chunk's lanes in this way.
bool can_interleave(const Place& place, unsigned wanted);

/// The elements are not Bool. Both have a vector for each channel, wanted or not. A load may be
/// of some `lanes` only, if it is not of all channels.
std::vector<Value> load_interleaved(const Place& place, unsigned wanted, const Value& lanes = {});
void store_interleaved(const Place& place, std::span<const Value> channels, unsigned wanted,
                       bool past_cache);

}  // namespace sinter::jit
