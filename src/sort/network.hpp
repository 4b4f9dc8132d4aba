// A sorting network that sorts several short sequences at once, one in each vector lane.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace sinter::sorting {

inline constexpr size_t kLanes = 8;
inline constexpr int kWordBits = 32;
/// The network keeps this many vectors in registers, and takes no fewer.
inline constexpr size_t kGroup = 8;

/// One word of each sequence.
struct alignas(kLanes * sizeof(uint32_t)) Words : std::array<uint32_t, kLanes> {};

/// Fills them with the largest word, which pads the sequences.
void clear_lanes(std::span<Words> words);

/// Sorts each lane. The number of vectors is a power of two, and those from `used` on are padding.
void sort_lanes(std::span<Words> words, size_t used);

/// For each lane, whether two neighbours among its first `counts` words differ only in `low_bits`.
Words ties_in_lanes(std::span<const Words> words, const Words& counts, int low_bits);

}  // namespace sinter::sorting
