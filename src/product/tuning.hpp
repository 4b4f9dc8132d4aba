#pragma once

#include "support/tuning.hpp"

namespace sinter::tuning {

// ---- Products in register tiles ----

/// In nanoseconds: a product, each of its blocks, and one `fma` of vectors.
inline constexpr double kProductTime = 150, kBlockTime = 30, kFmaTime = 0.16;
/// The same for an element that is copied as it lies, that is transposed, and that goes by itself.
inline constexpr double kCopyTime = 0.09, kTurnTime = 0.15, kPickTime = 1;
/// Starting to copy a stretch of elements; and an `fma` whose vectors are read from under windows.
inline constexpr double kStartOfACopyTime = 4, kScatteredFmaTime = 0.21;
/// With fewer sums than this in a tile, each `fma` waits for the one before it.
inline constexpr int64_t kSumsInFlight = 8;
/// The packed block of the right factor stays in the second-level cache, and so do sums that are
/// collected before they go to a result that lies across the lanes.
inline constexpr int64_t kPackedBytes = 256 << 10, kCollectedBytes = 128 << 10;
/// Lines that lie a multiple of this apart share two sets of the first-level cache.
inline constexpr int64_t kCrowdingBytes = 2048;
/// The rows of a block, which share one packing of the right factor, and its most columns.
inline constexpr int64_t kMostBlockRows = 1536, kMostBlockColumns = 4096;
/// The rows whose left factor is packed at once. Their terms then lie an odd number of lines apart.
inline constexpr int64_t kGroupRows = 48;
/// Up to this many rows read the right factor where it lies. Terms that are more bytes apart than
/// the second number are then taken a few at a time, across sums that stay in the first-level
/// cache.
inline constexpr int64_t kMostUnpackedRows = 12, kNearTermBytes = 512;
inline constexpr int64_t kTermsAtATime = 8, kSuspendedBytes = 32 << 10;
/// Fewer blocks would leave threads idle, and more would pack the factors more often.
inline constexpr int64_t kBlocksPerThread = 4;
/// A filter of up to this many terms gains more by fusing with its neighbours than by tiles.
inline constexpr int64_t kMostFusedFilterTerms = 12;
/// A filter goes through this many channels at a time, whose weights stay in the first-level cache.
inline constexpr int64_t kMostFilterChannels = 128;
/// A thread's block of dot products has up to this many rows.
inline constexpr int64_t kMostDotRows = 512;
/// BLAS gets products with this many multiplications, if no side is shorter than the second number.
inline constexpr double kFewestBlasTerms = 1 << 29;
inline constexpr int64_t kShortestBlasSide = 512;
/// A held product of this many terms is stored whatever its size. So BLAS, whose bits depend on
/// how it is called, computes none twice.
inline constexpr double kTermsWorthStoring = 256;

// ---- Bands ----

/// What a band stores stays in the second-level cache up to this size. Each doubling beyond it adds
/// this many nanoseconds to a byte, for slower caches and for the memory that it takes.
inline constexpr double kBandBytes = 256 << 10, kByteTimeOfADoubling = 0.012;
/// Windows overlap from one band to the next, so what they read is computed up to this often.
inline constexpr double kMostRepeatsInBands = 1.35;
/// In nanoseconds: going on to memory that the hardware has not prefetched.
inline constexpr double kStretchTime = 25;
/// Bands take more planning and more programs, so they must gain this many nanoseconds.
inline constexpr double kLeastGainOfBands = 5000;
/// This bounds the time to look for a pipeline's bands.
inline constexpr int kMostPipelineNodes = 128;
/// A band is a multiple of this long where it can be, which fills register tiles and vectors.
inline constexpr int64_t kBandGrain = 48;

}  // namespace sinter::tuning
