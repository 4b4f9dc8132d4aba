// The numbers that decide how fast a kernel program runs, and nothing else: any result has the same
// bits whatever they are.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sinter::tuning {

// Loop fission and interchange. Costs are in vector instructions, as kernel::cost_of counts them.

/// A loop that fission makes is worth its loads and stores from about this cost on.
inline constexpr int kMinFissionFragmentCost = 20;
/// A math function of this cost needs the registers to itself, so fission may split before it.
inline constexpr int kLongFunctionCost = 10;
/// What splitting right after a division is worth, in values that cross the split.
inline constexpr int kSplitAfterDivisionBonus = 2;
/// The arrays between the fragments of a strip this long stay in the first-level cache.
inline constexpr int kFissionStripLanes = 256;
/// An interchanged loop reads each row for about a page.
inline constexpr int kInterchangeStripLanes = 1024;
/// With shorter strips, entering each fragment costs more than fission or interchange gains.
inline constexpr int kMinStripLanes = 64;
/// All of a kernel's local arrays must fit the first-level cache, and the stack of any thread.
inline constexpr int kMaxLocalArrayBytes = 40 << 10;

// Loops in native code.

/// Longer rows would push each other out of the cache, and gain little from software pipelining.
inline constexpr int kMaxPipelinedRowLanes = 2048;
/// Four vectors at once keep two or more arithmetic units with a latency of four nearly busy.
inline constexpr int kInterleavedVectors = 4;
/// Fewer vectors are interleaved beyond this, since compile time grows with the main loop.
inline constexpr int kMaxMainLoopInstructions = 640;
/// The share of the registers that a chunk may ask for. A few spills cost less than waiting.
inline constexpr int kRegisterBudgetPercent = 150;
/// The values that a math function is taken to hold at once, its argument among them.
inline constexpr int kFunctionTemporaries = 4;
/// How many times more instructions an fma or a math function takes on a CPU with no fma.
inline constexpr int kEmulatedFmaFactor = 16;
/// A sum with no more instructions waits for its accumulators, so wider chunks only lengthen tails.
inline constexpr int kMaxPlainSumInstructions = 6;
/// Enough independent chains of a minimum, a maximum or an integer sum to hide their latency.
inline constexpr int kUnorderedAccumulatorChains = 4;
/// cost_of counts the time that the divider is busy, in which the other units get through this many
/// times as much. With less for them to do, a division by a scalar is better off as a product.
inline constexpr double kWorkHiddenByDivider = 1.5;
/// Up to this many lanes, a scalar access for each is better than a loop over them.
inline constexpr int kMaxUnrolledLanes = 64;

// Stores in native code.

/// In shorter runs, non-temporal stores share too many lines with ordinary ones, which is far
/// slower than either.
inline constexpr int kMinBypassingRunBytes = 1024;
/// No vector store that is narrower can bypass the cache.
inline constexpr int kMinBypassingStoreBytes = 16;
/// How far ahead a store's line is asked for, so that it has come when the store's turn does.
inline constexpr int kStorePrefetchBytes = 512;
/// From this many vectors on, split stores cost more than the extra partial vector that aligns
/// them. Vectors that are narrower than a cache line are split less often.
inline constexpr int kMinLineWideVectorsToAlign = 12, kMinNarrowVectorsToAlign = 48;

// Prefetching in native code.

/// Memory delivers more to a core that reads several pages at once, up to about these numbers.
inline constexpr int kPrefetchedPagesPerInput = 8, kPrefetchedPagesInAll = 16;
/// From this length on, what is fetched past the end of a run hardly counts.
inline constexpr int kLongPrefetchRunBytes = 256 << 10;
/// Neither does fetching the gap after a row, if it is at most the row's length shifted by this.
inline constexpr int kNegligibleGapShift = 2;
/// A row with a longer gap is fetched during the row before, if both then fit the cache.
inline constexpr int kMaxPrefetchedRowBytes = 16 << 10;
/// Within a longer row, this far ahead covers the latency of memory.
inline constexpr int kLoadPrefetchBytes = 2048;
/// Shorter rows seldom reach the main loop, so the narrow loop prefetches for them.
inline constexpr int kNarrowPrefetchRowLanes = 128;

// The interpreter.

/// What a block's values may take of a first-level cache, the smallest of which hold 32 KiB.
inline constexpr uint64_t kInterpreterBlockBytes = 24 << 10;
/// A shorter block spends its time in dispatch, and a longer one saves no more of that.
inline constexpr uint64_t kMinInterpreterBlockLanes = 64, kMaxInterpreterBlockLanes = 1024;
/// Up to here, copying a ragged block's lanes costs less than running the commands twice.
inline constexpr int64_t kMaxRaggedBlockLanes = 128;
/// Short blocks spread prefetches out, so that memory stays busy while the commands compute.
inline constexpr int64_t kStreamingBlockLanes = 256;
/// Two such blocks ahead, which covers the latency of memory.
inline constexpr int64_t kInterpreterPrefetchLanes = 512;
/// A chain keeps all of its operands in registers until it runs, and more would shorten the block.
inline constexpr size_t kMaxChainOperands = 6;
/// A thread's first workspace holds a full block and its cells, so that it seldom grows.
inline constexpr size_t kInterpreterWorkspaceBytes = 64 << 10;
/// A transpose that reads more rows at once runs out of registers and of cache ways.
inline constexpr int kMaxTransposeTileRows = 16;

}  // namespace sinter::tuning
