// Cache entries, recordings and bundles as bytes. The parsers trust nothing: they throw ValueError,
// and what they return points into the bytes that they were given.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "support/bytes.hpp"
#include "support/isa.hpp"

namespace sinter::native {

/// Each format is made of frames: an 8-byte signature, a 32-bit version, the payload's 64-bit size,
/// the payload, and a 64-bit checksum of all that.
struct Format {
  std::string_view signature;
  uint32_t version;  ///< the one that is written; all earlier ones are read too
  std::string_view name;
};

inline constexpr Format kEntryFormat{"sinterKE", 1, "cache entry"};
inline constexpr Format kHeatFormat{"sinterKH", 1, "heat note"};
inline constexpr Format kChoiceFormat{"sinterKC", 1, "choice note"};
inline constexpr Format kRecordFormat{"sinterKR", 2, "recording"};
inline constexpr Format kBundleFormat{"sinterKB", 2, "bundle"};

Bytes frame(const Format& format, ByteSpan payload);
/// Whether `bytes` begin as a frame of `format` does, as far as they go.
bool begins_as(const Format& format, ByteSpan bytes);

/// A kernel::NativeCode whose image belongs to someone else.
struct CodeView {
  Isa isa = Isa::Portable;
  uint32_t entry = 0;
  ByteSpan image;
};

struct CacheEntry {
  std::string_view build_id;
  ByteSpan program;
  CodeView code;
};

Bytes encode(const CacheEntry& entry);
CacheEntry parse_cache_entry(ByteSpan bytes);

/// What the disk cache holds for a kernel that is not compiled yet: the time spent interpreting it.
Bytes encode_heat_note(uint64_t nanoseconds);
uint64_t parse_heat_note(ByteSpan bytes);

/// How a kernel is best launched, in bits of runtime::Option.
struct ChoiceNote {
  uint32_t chosen = 0, tried = 0;
};

Bytes encode(const ChoiceNote& note);
ChoiceNote parse_choice_note(ByteSpan bytes);

/// A recording is a row of frames with no header, so that any number of processes can append to
/// one, and two can be joined with `cat`. Each frame has its own version.
struct Recording {
  std::vector<ByteSpan> programs;  ///< one from each frame of format 1
  std::vector<ByteSpan> problems;  ///< one from each frame of format 2
  size_t damaged_records = 0;      ///< which were skipped
};

Recording parse_recording(ByteSpan bytes);

struct BundledKernel {
  ByteSpan program;
  std::vector<CodeView> variants;
  /// Whether it was planned from the bundle's problems. If not, it comes from a file of format 1.
  bool planned = false;
};

struct Bundle {
  uint32_t generator_version = 0;
  std::string_view release;
  std::vector<BundledKernel> kernels;
  std::vector<ByteSpan> problems{};  ///< as they were recorded
};

Bytes encode(const Bundle& bundle);
/// Leaves out code for instruction sets that this release does not know.
Bundle parse_bundle(ByteSpan bytes);

}  // namespace sinter::native
