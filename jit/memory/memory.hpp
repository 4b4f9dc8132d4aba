// Loads and stores for the lanes of the current chunk. None touches an element that no lane names.
#pragma once

#include "jit/llvm/emitter.hpp"

namespace sinter::jit {

/// Where the lanes find their elements.
struct Place {
  Type type;
  Value address;          ///< lane 0's
  kernel::Stride stride;  ///< from lane to lane, as far as the program knows it
  Value byte_stride;      ///< the same in bytes
};

/// A lane is read only where both of these hold. Both are optional.
struct Guard {
  Value uniform;  ///< a scalar
  Value lanes;
  bool stays_near = false;  ///< the lanes that it rules out are near others that are read
};

/// Each lane reads its `offsets` elements further on, if those are given.
Value load(const Place& place, const Value& offsets, const Guard& guard);

/// For a place with several channels. Bit k of `wanted` asks for channel k.
std::vector<Value> load_channels(const Place& place, unsigned wanted);
/// Takes a Value for each channel, and leaves alone those that are "not given". `past_cache` needs
/// a full chunk that leaves no gap, moves upward and is aligned.
void store_channels(const Place& place, std::span<const Value> channels, bool past_cache);

/// Reads every lane, in use or not, at `address` plus its `offsets` in bytes.
Value gather_all(Type type, const Value& address, const Value& offsets);

}  // namespace sinter::jit
