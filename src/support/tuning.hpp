// The numbers that decide speed. None of them changes a bit of any result; those that do are in
// problem/sum_order.cpp and product_order.hpp. None is read from the host, so a problem has the
// same programs everywhere.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sinter::tuning {

// ---- The cost model (loops/cost.hpp): rough rates of one core, in nanoseconds ----

/// An instruction on a whole vector, of the width that most CPUs have. Vectors are independent, so
/// two run in a cycle; single values tend to wait for each other.
inline constexpr double kVectorTime = 0.125, kVectorBytes = 32, kScalarTime = 0.25;
/// A byte that comes from a core's own caches, from the one that cores share, and from memory.
inline constexpr double kOwnByteTime = 0.02, kSharedByteTime = 0.045, kMemoryByteTime = 0.1;
/// A tensor larger than these has left those caches before the next kernel reads it.
inline constexpr double kOwnCacheBytes = 1 << 20, kSharedCacheBytes = 8 << 20;
/// A load from a computed index fetches its lanes one by one. Other loads and stores take a shuffle
/// if they are of channels or go through a tile, and a mask if they are guarded.
inline constexpr double kGatherInstructions = 16, kShuffleInstructions = 3, kMaskInstructions = 2;
/// Checking a computed index, or comparing one with a border.
inline constexpr double kCheckInstructions = 8;
/// Starting a vector loop takes as long as this many more lanes, and folding its lanes this long.
inline constexpr double kLanesOfAStart = 32, kFoldTime = 2;
/// A complex op takes about this many times the instructions of a real one, and rounding to a half
/// type this many more.
inline constexpr double kComplexFactor = 3, kRoundingInstructions = 3;
/// Calling a program, and all else that a kernel of its own takes: a buffer and a launch.
inline constexpr double kCallTime = 10, kSweepTime = 40, kKernelTime = 200;
/// What each term of a kernel costs whatever the sizes: its share of planning and compiling, and
/// the interpreter's dispatch. It keeps small data from being fused into ever larger programs.
inline constexpr double kTermTime = 2;
/// Repeated work below this share of a kernel's time hides behind the kernel's loads.
inline constexpr double kHiddenShare = 1.0 / 64;
/// Memory has a price too. A node that a broadcast has made this many times larger than all that
/// the problem reads and returns is rather computed up to kOversizedRepeats times than stored.
inline constexpr double kOversizedFactor = 8, kLeastOversized = 4096, kOversizedRepeats = 4;
/// Computing a value again in more instructions than this costs more than storing it in the cache.
inline constexpr int kWorthKeeping = 8;
/// Fewer elements than this along an axis do not fill the widest vector.
inline constexpr int64_t kLanes = 16;

// ---- Planning ----

/// A plan serves sizes that are up to this many times smaller or larger than those that it was made
/// for. Its estimates hold only so far, but a choice that is poor for less work costs little.
inline constexpr int64_t kMostShrinking = 16, kMostGrowth = 2;
/// In nanoseconds: what it takes to evaluate a node by itself, apart from its kernel.
inline constexpr double kEvaluationTime = 500;
/// In nanoseconds: planning a node and each of its steps, with their share of readying a kernel.
inline constexpr double kNodePlanningTime = 5000, kStepPlanningTime = 1200;
/// The same for what brings loops of its own: a reduction, and each part of a concatenation.
inline constexpr double kLoopPlanningTime = 25'000;
/// Trivial planning is never put off, so that a formula is one kernel at once. Brief planning is
/// not either, until the plans of a thread have cost this credit more than they have gained.
inline constexpr double kTrivialPlanningTime = 120'000, kBriefPlanningTime = 600'000,
                        kPlanningCredit = 20'000'000;

/// A plan is usually run again, and at first on the interpreter. So a better one is looked for if
/// it would repay its planning in this many native runs, and gain at least this many nanoseconds in
/// each.
inline constexpr double kRunsOfAPlan = 64, kLeastGainOfAPlan = 5000;
/// Estimates are rough, so a partition that stores more must promise at most this share of the
/// time.
inline constexpr double kClearlyQuicker = 0.8;

// ---- The size of a kernel ----

/// In terms. Compile time grows faster than a program's length.
inline constexpr double kMostTerms = 2048, kMostUnrolledTerms = 768;
/// Each piece of a kernel is a program of its own.
inline constexpr int kMostPieces = 32;
/// A node looks this far back for a kernel to share, which keeps planning linear.
inline constexpr int kKernelsToJoin = 8;

// ---- Unrolling ----

/// An axis as short as a pixel's channels would make a poor vector loop. Up to the second size it
/// still does if there is more to gain than the loop.
inline constexpr int64_t kFewChannels = 4, kMostChannels = 8;
/// The copies of a body that all unrolled axes may make together.
inline constexpr int64_t kMostCopies = 16;
/// In elements: from here on a kernel for one exact number of channels pays for its compilation.
inline constexpr double kWorthOwnKernel = 4096;
/// A stride above this is worth a program of its own only if several channels are read.
inline constexpr int64_t kMostLoneStride = 4;

// ---- Windows ----

/// A window is unrolled up to this many terms, which hold 7 x 7 guarded loads.
inline constexpr double kMostWindowTerms = 320;
/// More loads of one array than this, at fixed distances from each other, share an operand.
inline constexpr int64_t kMostSeparateLoads = 4;
/// Borders get loops of their own if each result takes at least this many guarded loads, and the
/// kernel as many as the second number, which repays their planning and compiling.
inline constexpr double kGuardsWorthPeeling = 3, kAllGuardsWorthPeeling = 200'000;
/// So do those of a kernel of up to this many terms, if its rows have the second length or its
/// guarded load could then be transposed in tiles.
inline constexpr size_t kTermsOfAPaddedCopy = 8;
inline constexpr int64_t kLongPaddedRow = 128;
/// What is left of a row should still fill a vector.
inline constexpr int64_t kShortestPeeledRow = 8;

/// The vector loop goes around a strip of rows if that spares each this many instructions, or
/// half as many in short rows.
inline constexpr double kWorthAStrip = 4;
/// It also does if it is no longer than kLanesOfAStart, and has this many loads.
inline constexpr int64_t kLoadsWorthAStrip = 9;
/// A strip's rows stay in the first-level cache from one vector to the next. Of long rows it has
/// about as many as a CPU can prefetch at once.
inline constexpr double kStripElements = 2048;
inline constexpr int64_t kFewestRowsInAStrip = 8;

// ---- Choosing the vector loop ----

/// What a lane costs, against a contiguous load, if it takes a shuffle, a gather or a scatter.
inline constexpr double kShuffleCost = 3, kGatherCost = 32, kScatterCost = 128;
/// The same for a scatter within a row, whose lines stay in the cache.
inline constexpr double kNearScatterCost = 64;
/// Up to these lengths, transposing a row costs less than folding its lanes: if it is read once,
/// and if it goes into kSeveralResults. There must be kFewestTurnedRows to fill the lanes.
inline constexpr int64_t kLongestTurnedRow = 31, kLongestSharedTurnedRow = 64;
inline constexpr double kSeveralResults = 4, kFewestTurnedRows = 32;
/// A tile of such rows, as wide as a vector, stays in the second-level cache.
inline constexpr int64_t kLongestTurnedScan = 2048;
/// From this length on, a running total of 8-byte elements is quicker than transposing them twice.
inline constexpr int64_t kShortestUnturnedWideScan = 64;

// ---- Recurrences ----

/// The states of more sequences than this go to the first-level cache, so that each step reads its
/// memory in order.
inline constexpr int64_t kMostLanesInRegisters = 128;
/// The totals of up to this many columns stay in registers too.
inline constexpr int64_t kMostColumnsInRegisters = 64;
/// A step is one kernel up to this many terms. Without vectors, replaying is quicker from the
/// second number on.
inline constexpr double kMostTermsOfAStep = 1536, kMostTermsOfAScalarStep = 1024;

// ---- Rows in scratch ----

/// A longer row is out of the cache before it is read back. The second is for a row in each lane.
inline constexpr int64_t kLongestKeptRow = 1 << 20, kLongestKeptRowOfEachLane = 256;
/// A single row up to this length is not worth sharing among threads, so it can be kept too.
inline constexpr double kLongestLoneKeptRow = 1 << 16;
/// Loops over runs and chunks would take much of the time of a row up to this length.
inline constexpr int64_t kLongestBareRow = 256;

// ---- Reductions on threads ----

/// With this many independent results, threads need no chunks.
inline constexpr double kEnoughRows = 16, kEnoughColumns = 32768;
/// In instructions on single elements. A row that is read again is better left in one cache.
inline constexpr double kWorthSplitting = 750'000, kWorthSplittingAReusedRow = 2'000'000;
/// Terms that go through scratch as a whole should stay in the cache.
inline constexpr double kMostTermsInScratch = 1 << 20;
/// A kernel with more elements than this must leave threads something to share.
inline constexpr double kWorthThreads = 1 << 18;

// ---- Staged operands ----

/// More tiles of transposed inputs than this would push each other out of the cache.
inline constexpr size_t kMostTransposed = 4;
/// A contiguous copy of a strided input pays if this many rows read it.
inline constexpr int64_t kRowsWorthACopy = 48;
/// Copies that are not cut into tiles must fit the second-level cache together.
inline constexpr double kMostCopiedBytes = 512 << 10;
/// Tiles of transposed matrices fill up to half of the second-level cache.
inline constexpr int64_t kTransposedRowBytes = 2048, kFewestTransposedRows = 64,
                         kMostTransposedRows = 256;
/// Tiles of short rows fill most of the first, unless each lane takes more than kLongColumnBytes.
inline constexpr int64_t kTurnedTileBytes = 32 << 10, kLongColumnBytes = 2048;
/// The lanes that the main loop of native code takes at once.
inline constexpr int64_t kMainLoopLanes = 64;

// ---- Loop fission and interchange, in the instructions that kernel::cost_of counts ----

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

// ---- Loops in native code ----

/// Longer rows would push each other out of the cache, and gain little from software pipelining.
inline constexpr int kMaxPipelinedRowLanes = 2048;
/// Four vectors at once keep two or more arithmetic units with a latency of four nearly busy.
inline constexpr int kInterleavedVectors = 4;
/// Fewer vectors are interleaved beyond this, since compile time grows with the main loop.
inline constexpr int kMaxMainLoopInstructions = 640;
/// Math functions that fission could not part wait for each other, at a quarter of the speed if
/// alone.
inline constexpr int kMaxMainLoopWithFunctions = 6400;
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
/// A scatter's update is four instructions, and the loop around it three.
inline constexpr int kUpdatesPerTrip = 8;
/// A masked load waits for any masked store nearby, which takes longer than this many updates.
inline constexpr int kMostLanesUpdatedSingly = 4;

// ---- Stores in native code ----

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

// ---- Prefetching in native code ----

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
/// Twice the bytes of a usual strip of rows, since its input may be larger than its output.
inline constexpr int kStripPrefetchBytes = 16 << 10;
/// Shorter rows seldom reach the main loop, so the narrow loop prefetches for them.
inline constexpr int kNarrowPrefetchRowLanes = 128;

// ---- The interpreter ----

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
/// In a tight loop each vector goes through all steps by itself, so with more, ordinary commands
/// are quicker.
inline constexpr int kMaxTightLoopVectors = 2;
/// A vector loop of up to this many lanes takes several rows in a block. A scatter of consecutive
/// lanes then goes lane by lane, and so it gains only up to the second number.
inline constexpr int64_t kMaxFoldedLanes = 128, kMaxFoldedScatterLanes = 16;
/// Fewer rows than this do not repay copying them to and from registers.
inline constexpr int64_t kFewestFoldedRows = 4;
/// A transpose that reads more rows at once runs out of registers and of cache ways.
inline constexpr int kMaxTransposeTileRows = 16;

// ---- Launches ----

/// Work that takes less than this on one thread never gains from a second.
inline constexpr double kParallelTime = 24'000;
/// Without oneTBB each launch starts its threads.
inline constexpr double kParallelTimeWithoutPool = 10 * kParallelTime;
/// Starting the pool takes about this long, so it waits until as much could have been shared.
inline constexpr int64_t kPoolStartTime = 1'000'000;
/// Enough that a thread which falls behind is helped out.
inline constexpr int64_t kTilesPerThread = 8;
/// `any` and `all` look this often whether they can stop.
inline constexpr int64_t kTilesOfASearch = 256;
/// Tiles are cut at whole cache lines and whole vectors of any type.
inline constexpr int64_t kColumnGrain = 256, kTallColumnGrain = 64, kStagedRowGrain = 64;
/// The interpreter's time against that of native code, and how often it looks for the latter.
inline constexpr double kInterpreterSlowdown = 2.5, kChangeOverTime = 500'000;
/// A thread takes its tiles in this many batches.
inline constexpr int64_t kBatchesPerThread = 32;
/// If a call's rows have fewer bytes than the first number, a strip of an outer loop takes their
/// place. A strip has up to the second number, with all that lies within it.
inline constexpr double kBytesWorthACall = 2048, kRowStripBytes = 16 << 10;

// ---- Variants of a launch, and trying them (runtime/tuner.hpp); times are in nanoseconds ----

/// The caches of a host that does not tell.
inline constexpr int64_t kUsualOwnCacheBytes = 1 << 20, kUsualSharedCacheBytes = 16 << 20;
/// No core's own cache is smaller, so launches below this need not ask for its size.
inline constexpr double kFewestPrefetchedBytes = 256 << 10;
/// Data beyond this share of the last-level cache leaves it before it is read again, since other
/// cores and other data have the rest.
inline constexpr double kStreamingShare = 0.75;
/// From this share on it may, so that streaming stores are tried.
inline constexpr double kTriedStreamingShare = 0.5;
/// Low and narrow tiles have this many times fewer rows or columns.
inline constexpr int64_t kTileShrinking = 4;
/// Finding the variant of a shorter launch would cost more than a hundredth of it.
inline constexpr double kLeastTunedTime = 8000;
/// Rivals may lose this share of a kernel's time. A duel waits until the second share of one
/// launch has been saved up.
inline constexpr double kShareForTrials = 0.05, kStakeOfADuel = 0.15;
/// A rival must take at most the first share of the time. With the second, it has lost at once.
inline constexpr int kRoundsOfADuel = 3;
inline constexpr double kWinningTime = 0.97, kHopelessLag = 1.5;
/// A duel is given up if its shape does not come again within this many launches.
inline constexpr int kMostLaunchesPassedOver = 64;
/// A kernel is tried anew after this many launches, and then at this many times as many each time.
inline constexpr int64_t kRestAfterATrial = 500, kGrowthOfRests = 4;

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
inline constexpr int64_t kTermsAtATime = 16, kSuspendedBytes = 32 << 10;
/// For one row, and a factor that no cache holds. Memory serves fewer streams better.
inline constexpr int64_t kTermsAtATimeFromMemory = 8;
/// Fewer blocks would leave threads idle, and more would pack the factors more often.
inline constexpr int64_t kBlocksPerThread = 4;
/// A filter of up to this many terms gains more by fusing with its neighbours than by tiles.
inline constexpr int64_t kMostFusedFilterTerms = 12;
/// A filter goes through this many channels at a time, whose weights stay in the first-level cache.
inline constexpr int64_t kMostFilterChannels = 128;
/// A thread's block of dot products has up to this many rows.
inline constexpr int64_t kMostDotRows = 512;
/// Dot products read this many rows at once, as more would not fit the registers, and prefetch this
/// far ahead. Packing prefetches rows, whose streams the hardware would find too late.
inline constexpr int kMostDotStreams = 4, kDotPrefetchBytes = 640, kPrefetchedRows = 4;
/// A tile of more rows gets its right factor converted beforehand.
inline constexpr int kMostConvertingRows = 2;
/// BLAS gets products with this many multiplications, if no side is shorter than the second number.
inline constexpr double kFewestBlasTerms = 1 << 29;
inline constexpr int64_t kShortestBlasSide = 512;
/// A symmetric product goes in strips of this many columns, each of which packs its rows anew. With
/// fewer terms than the second number, computing an element is as quick as copying it.
inline constexpr int64_t kSymmetricStripColumns = 192, kFewestSymmetricTerms = 32;
/// A held product of this many terms is stored whatever its size. So BLAS, whose bits depend on
/// how it is called, computes none twice.
inline constexpr double kTermsWorthStoring = 256;

// ---- Bands ----

/// What a band stores stays in the second-level cache up to this size. Each doubling beyond it adds
/// this many nanoseconds to a byte, for slower caches and for the memory that it takes.
inline constexpr double kBandBytes = 256 << 10, kByteTimeOfADoubling = 0.007;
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

// ---- The graph and writes ----

/// A costly factory or broadcast that is used again is stored, unless it is larger than this.
inline constexpr double kMostBytesKeptForSpeed = 1 << 30;
/// Held results that take this many times as long to compute as to store are stored the first time.
inline constexpr double kWorthStoringAtOnce = 12;
/// A piece of a loop ends when it stores this many results, each of which is a stream of its own.
inline constexpr int kMostStoredByAPiece = 4;
/// A named expression with this many elements shares one value among its uses after the first two.
inline constexpr int64_t kFewestSharedElements = 1024;
inline constexpr int kUsesBeforeSharing = 2;
/// A view of less than one in this many elements is read without computing or copying the rest.
inline constexpr int64_t kSmallPart = 8;
/// A write goes through a temporary if snapshots of what overlaps would spare fewer bytes than
/// this.
inline constexpr int64_t kBytesWorthASnapshot = 8 << 10;
/// A storage's list of read bodies is pruned as it is searched, once it is longer than this.
inline constexpr int64_t kMostUnprunedBodies = 32;
/// Looking at a body takes about as long as copying this many of its bytes.
inline constexpr int64_t kBytesPerLook = 256;
/// A plain snapshot is quicker than a packed one, so it may be this much larger.
inline constexpr double kPlainSnapshotAllowance = 1.1;
/// Others may as well wait for a kernel of up to this many nanoseconds, whatever it reads.
inline constexpr double kBriefKernelTime = 1000;
/// Most waits for another thread end within this many turns, so only longer ones sleep.
inline constexpr int kBusyTurns = 200;

// ---- Work that is no kernel. The times, in nanoseconds, decide how many threads share it ----

/// Each factor of a complex product.
inline constexpr double kComplexProductTime = 2;

// ---- Sorting and searching ----

/// The network's words for this many items fill a level 1 cache. Longer segments are split. So are
/// rows above the second length, if they are too few to fill half the lanes.
inline constexpr size_t kLongestInLanes = 1024, kLongestAlone = 256;
/// Larger buckets than this tie more often in the network.
inline constexpr size_t kBucketSize = 256;
/// Smaller ones cost more to keep track of than to sort.
inline constexpr size_t kSmallestBucket = 32;
/// Writing to more buckets at once misses the cache at every item.
inline constexpr size_t kMostBuckets = 1024;
/// Finer bins make more even buckets, but each must be cleared and looked at.
inline constexpr size_t kItemsPerBin = 2;
/// A larger histogram falls out of the cache.
inline constexpr int kMostDigitBits = 16;
/// A whole vector, also of bytes.
inline constexpr size_t kThinningStep = 32;
/// With more than one element in this many wanted, too many columns are read again.
inline constexpr size_t kLeastThinning = 80;
/// Up to so many items are quicker to sort by insertion than to send through the network again.
inline constexpr size_t kFewTies = 12;
/// Short rows are taken about this many elements at a time, which stay in the cache.
inline constexpr size_t kSortedAtATime = 2048;
/// Up to this length, a block has a row for each lane.
inline constexpr size_t kLongestInBlock = 4096;
/// Nanoseconds for each element of a row that is thinned out, and of one that is not.
inline constexpr double kThinningTime = 0.3, kSortingTime = 5;
/// So many searches go step by step together, so that their loads overlap.
inline constexpr int64_t kSearchesTogether = 8;
/// Nanoseconds to look at one element, to convert one on its own, and to copy one in a kernel.
inline constexpr double kProbeTime = 2, kConversionTime = 15, kSequenceCopyTime = 0.5;
/// If either side of `isin` has no more elements, comparing all pairs beats sorting and searching.
inline constexpr int64_t kFewToCompare = 128;

// ---- Masks, scatters and the places of extremes ----

/// `argmax` gains by blocks if each is long enough to hide the folding of its lanes, the whole is
/// large enough to hide a few more nodes, and one block is a small part of a row.
inline constexpr int64_t kLongSearchedRow = 4096, kLargeSearch = 131'072, kFewestBlocks = 16;
/// Under a mask, a large tensor's long slices are looked up through a list. That is small beside
/// them, and lazy: they fuse with their use, and `x[mask] = v` does not copy them first.
inline constexpr int64_t kLongSliceBytes = 256, kLargeMaskedBytes = 256 << 10;
/// Fewer true elements in a row are quicker to move one by one.
inline constexpr int kShortestMaskedRun = 16;
/// What a scatter's working on the touched elements alone costs, in elements of a pass over the
/// destination: more kernels, more passes over the values, and a sort of the indices.
inline constexpr double kCompactCall = 50'000, kCompactValue = 2, kCompactIndex = 100;
/// A scatter that threads share has a fixed number of parts, so that the kernels are the same at
/// any thread count. The values must hide a few more kernels, and the work on each part's vector.
inline constexpr int64_t kScatterParts = 16, kFewestSharedValues = 500'000,
                         kValuesToAnElement = 128;
/// Threads that write this close to each other would fight over cache lines.
inline constexpr int64_t kGapBytes = 128;

// ---- Procedures (src/procedure), in nanoseconds ----

/// For each byte of an element: a transform's time for each halving of its length, and that of one
/// multiplication and subtraction in a decomposition.
inline constexpr double kTransformTime = 0.02, kEliminationTime = 0.02;
/// What a call of LAPACK takes for any matrix, and how many eliminations an iterative one is worth.
inline constexpr double kLapackCallTime = 300, kIterationFactor = 10;
/// Each thread keeps the tables of so many transforms. Beside the last, they have at most so many
/// bytes.
inline constexpr size_t kKeptTransforms = 32, kKeptTransformBytes = 32 << 20;

// ---- When to compile (native/tiers.cpp), in nanoseconds ----

/// What LLVM takes for any kernel, and for each vector instruction in it.
inline constexpr uint64_t kCompileTime = 5'000'000, kCompileTimePerInstruction = 40'000;
/// No launch is cheaper than this, however little it computes.
inline constexpr double kLeastHeat = 30;
/// A thread adds up its launches by itself, and gives the sum to whichever kernel takes it past
/// this. On average each kernel gets its due, and threads seldom write to a shared one.
inline constexpr double kHeatQuantum = 50'000;
/// A kernel is worth a note on disk if this many runs like the present one would pay for compiling.
inline constexpr uint64_t kRunsWorthANote = 16;

}  // namespace sinter::tuning
