#include "native/formats.hpp"

#include <algorithm>

#include "native/key.hpp"

namespace sinter::native {
namespace {

// Each false start may cost a pass over the rest of the file.
constexpr size_t kMaxDamagedRecords = 1000;

struct Frame {
  uint32_t version;
  ByteSpan payload;
  size_t size;
};

Frame read_frame(const Format& format, ByteSpan bytes) {
  SINTER_CHECK(begins_as(format, bytes), ValueError, "it is not a sinter {}", format.name);
  ByteReader reader(bytes, "it");
  reader.raw(format.signature.size());
  const auto version = reader.fixed<uint32_t>();
  const ByteSpan payload = reader.raw(reader.fixed<uint64_t>());
  const ByteSpan covered = bytes.first(bytes.size() - reader.rest().size());
  SINTER_CHECK(reader.fixed<uint64_t>() == checksum(covered), ValueError,
               "it is damaged (the checksum is wrong)");
  return {version, payload, bytes.size() - reader.rest().size()};
}

void check_version(const Format& format, const Frame& frame) {
  SINTER_CHECK(frame.version >= 1 && frame.version <= format.version, ValueError,
               "it has {} format {}, and the latest that this release of sinter reads is {}",
               format.name, frame.version, format.version);
}

// For a file that is one frame.
Frame read_only_frame(const Format& format, ByteSpan bytes) {
  const Frame frame = read_frame(format, bytes);
  ByteReader(bytes.subspan(frame.size), "it").expect_end();
  check_version(format, frame);
  return frame;
}

ByteReader open(const Frame& frame) { return {frame.payload, "its payload"}; }

void write_code(ByteWriter& out, const CodeView& code) {
  out.fixed(code.isa);
  out.varint(code.entry);
  out.sized(code.image);
}

CodeView read_code(ByteReader& reader) {
  const CodeView code{reader.fixed<Isa>(), reader.varint<uint32_t>(), reader.sized()};
  SINTER_CHECK(code.entry < code.image.size(), ValueError,
               "it has an entry point at {} in code of {} bytes", code.entry, code.image.size());
  return code;
}

bool is_known(Isa isa) { return isa > Isa::Portable && isa <= Isa::Neon; }

}  // namespace

Bytes frame(const Format& format, ByteSpan payload) {
  ByteWriter out;
  out.raw(as_bytes(format.signature));
  out.fixed(format.version);
  out.fixed(uint64_t{payload.size()});
  out.raw(payload);
  out.fixed(checksum(out.bytes));
  return std::move(out.bytes);
}

bool begins_as(const Format& format, ByteSpan bytes) {
  return format.signature.starts_with(as_text(bytes).substr(0, format.signature.size()));
}

Bytes encode(const CacheEntry& entry) {
  ByteWriter out;
  out.sized(as_bytes(entry.build_id));
  out.sized(entry.program);
  write_code(out, entry.code);
  return frame(kEntryFormat, out.bytes);
}

CacheEntry parse_cache_entry(ByteSpan bytes) {
  ByteReader reader = open(read_only_frame(kEntryFormat, bytes));
  const CacheEntry entry{as_text(reader.sized()), reader.sized(), read_code(reader)};
  reader.expect_end();
  SINTER_CHECK(is_known(entry.code.isa), ValueError, "it is for an unknown instruction set");
  return entry;
}

Bytes encode_heat_note(uint64_t nanoseconds) {
  ByteWriter out;
  out.varint(nanoseconds);
  return frame(kHeatFormat, out.bytes);
}

uint64_t parse_heat_note(ByteSpan bytes) {
  ByteReader reader = open(read_only_frame(kHeatFormat, bytes));
  const uint64_t nanoseconds = reader.varint();
  reader.expect_end();
  return nanoseconds;
}

Bytes encode(const ChoiceNote& note) {
  ByteWriter out;
  out.varint(note.chosen);
  out.varint(note.tried);
  return frame(kChoiceFormat, out.bytes);
}

ChoiceNote parse_choice_note(ByteSpan bytes) {
  ByteReader reader = open(read_only_frame(kChoiceFormat, bytes));
  const ChoiceNote note{reader.varint<uint32_t>(), reader.varint<uint32_t>()};
  reader.expect_end();
  return note;
}

Recording parse_recording(ByteSpan bytes) {
  const std::string_view signature = kRecordFormat.signature;
  SINTER_CHECK(begins_as(kRecordFormat, bytes) || as_text(bytes).find(signature) != signature.npos,
               ValueError, "it is not a sinter recording");
  Recording recording;
  while (!bytes.empty()) {
    Frame record{};
    try {
      record = read_frame(kRecordFormat, bytes);
    } catch (const ValueError&) {
      // A writer was cut off here, and later ones may have appended.
      SINTER_CHECK(++recording.damaged_records <= kMaxDamagedRecords, ValueError,
                   "it has more than {} damaged records", kMaxDamagedRecords);
      bytes = bytes.subspan(std::min(as_text(bytes).find(signature, 1), bytes.size()));
      continue;
    }
    check_version(kRecordFormat, record);
    (record.version == 1 ? recording.programs : recording.problems).push_back(record.payload);
    bytes = bytes.subspan(record.size);
  }
  return recording;
}

Bytes encode(const Bundle& bundle) {
  ByteWriter out;
  out.varint(bundle.generator_version);
  out.sized(as_bytes(bundle.release));
  out.varint(bundle.kernels.size());
  for (const auto& [program, variants, planned] : bundle.kernels) {
    out.sized(program);
    out.varint(planned);
    out.varint(variants.size());
    for (const CodeView& code : variants) write_code(out, code);
  }
  out.varint(bundle.problems.size());
  for (const ByteSpan problem : bundle.problems) out.sized(problem);
  return frame(kBundleFormat, out.bytes);
}

Bundle parse_bundle(ByteSpan bytes) {
  const Frame whole = read_only_frame(kBundleFormat, bytes);
  const bool has_problems = whole.version >= 2;
  ByteReader reader = open(whole);
  Bundle bundle{reader.varint<uint32_t>(), as_text(reader.sized()), {}};
  bundle.kernels.resize(reader.count(2));
  for (auto& [program, variants, planned] : bundle.kernels) {
    program = reader.sized();
    planned = has_problems && reader.varint<bool>();
    for (size_t left = reader.count(4); left > 0; --left)
      if (const CodeView code = read_code(reader); is_known(code.isa)) variants.push_back(code);
  }
  bundle.problems.resize(has_problems ? reader.count(1) : 0);
  for (ByteSpan& problem : bundle.problems) problem = reader.sized();
  reader.expect_end();
  return bundle;
}

}  // namespace sinter::native
