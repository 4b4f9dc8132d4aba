#include "io/safetensors.hpp"

#include <algorithm>

#include "io/errors.hpp"
#include "io/stored.hpp"
#include "os/output.hpp"

namespace sinter {
namespace io {
namespace {

using Entry = SafetensorsHeader::Entry;

constexpr uint64_t kLongestHeader = 100'000'000;  // the format's own limit

struct Spelling {
  DType dtype;
  std::string_view name;
  const Float8* float8 = nullptr;
};

constexpr Spelling kSpellings[] = {{DType::Bool, "BOOL"},
                                   {DType::UInt8, "U8"},
                                   {DType::Int8, "I8"},
                                   {DType::Int16, "I16"},
                                   {DType::Int32, "I32"},
                                   {DType::Int64, "I64"},
                                   {DType::Float16, "F16"},
                                   {DType::BFloat16, "BF16"},
                                   {DType::Float32, "F32"},
                                   {DType::Float64, "F64"},
                                   {DType::Complex64, "C64"},
                                   {DType::UInt16, "U16"},
                                   {DType::UInt32, "U32"},
                                   {DType::UInt64, "U64"},
                                   // These are only read.
                                   {DType::BFloat16, "F8_E4M3", &kE4M3},
                                   {DType::BFloat16, "F8_E5M2", &kE5M2},
                                   {DType::BFloat16, "F8_E4M3FNUZ", &kE4M3Fnuz},
                                   {DType::BFloat16, "F8_E5M2FNUZ", &kE5M2Fnuz},
                                   {DType::BFloat16, "F8_E8M0", &kE8M0}};

std::string subject(const std::string& name) { return "tensor " + in_quotes(name); }

Stored stored_as(const Entry& entry) {
  const auto* found = std::ranges::find(kSpellings, entry.dtype, &Spelling::name);
  if (found == std::end(kSpellings))
    return {.sizes = entry.sizes, .foreign = in_quotes(entry.dtype)};
  Stored stored{.dtype = found->dtype, .sizes = entry.sizes, .float8 = found->float8};
  SINTER_CHECK(stored.byte_count() == entry.end - entry.begin, IoError,
               "{} data of shape {} has {} bytes, but its offsets span {}", entry.dtype,
               stored.sizes, stored.byte_count(), entry.end - entry.begin);
  return stored;
}

SafetensorsHeader header_for(const TensorMap& tensors, const Metadata& metadata) {
  SafetensorsHeader header{.entries = {}, .metadata = metadata};
  uint64_t end = 0;
  // With the widest elements first, every tensor is aligned and so can be mapped.
  for (int64_t width = 16; width > 0; width /= 2) {
    for (const auto& [name, t] : tensors) {
      if (t.element_size() != width) continue;
      const auto* found = std::ranges::find(kSpellings, t.dtype(), &Spelling::dtype);
      SINTER_CHECK(found != std::end(kSpellings), TypeError,
                   "save_safetensors: {} is {}, which the format lacks; use save_npz",
                   in_quotes(name), t.dtype());
      const uint64_t begin = std::exchange(end, end + bytes_of(t).size());
      header.entries.push_back({name, std::string(found->name), t.sizes(), begin, end});
    }
  }
  return header;
}

void write_header(os::Output& output, const SafetensorsHeader& header) {
  std::string json = to_json(header);
  json.append(-json.size() % 8, ' ');
  const uint64_t length = json.size();
  SINTER_CHECK(length <= kLongestHeader, IoError,
               "the names and metadata take {} bytes; the format's limit is {}", length,
               kLongestHeader);
  output.write({reinterpret_cast<const char*>(&length), sizeof length});
  output.write(json);
}

}  // namespace

bool is_header_length(uint64_t length) { return length <= kLongestHeader; }

SafetensorsHeader read_safetensors_header(Input& input) {
  const uint64_t length = input.read_integer(8, "the header's length");
  SINTER_CHECK(is_header_length(length), IoError,
               "it is not in safetensors format: its header claims {} bytes, and the limit is {}",
               length, kLongestHeader);
  SafetensorsHeader header = parse_safetensors_header(input.read_text(length, "the header"));
  std::ranges::sort(header.entries, {}, [](const Entry& e) { return std::pair(e.begin, e.end); });

  uint64_t covered = 0;
  for (const Entry& entry : header.entries) {
    SINTER_CHECK(entry.begin == covered, IoError,
                 "the data of {} starts at byte {}, but what comes before it ends at {}",
                 in_quotes(entry.name), entry.begin, covered);
    covered = entry.end;
  }
  input.require(covered, "the tensors");
  SINTER_CHECK(input.remaining().value_or(covered) == covered, IoError,
               "{} bytes follow the last tensor", *input.remaining() - covered);
  return header;
}

Listing listing_of(const SafetensorsHeader& header, const Selection& selection) {
  Names present;
  Listing listing;
  for (const Entry& entry : header.entries)
    if (selection.contains(*present.insert(entry.name).first))
      listing[entry.name] = about(subject(entry.name), [&] { return stored_as(entry); });
  selection.require_all_in(present, "list_safetensors");
  return listing;
}

void require_loadable(const Listing& listing) {
  for (const auto& [name, stored] : listing)
    SINTER_CHECK(stored.foreign.empty(), IoError,
                 "{}: its dtype {} is not supported; the other tensors can be loaded by name",
                 subject(name), stored.foreign);
}

TensorMap read_safetensors(Input& input, const Selection& selection) {
  const SafetensorsHeader header = read_safetensors_header(input);
  const Listing listing = listing_of(header, selection);
  // A fault in the last entry should not show only after gigabytes were read.
  require_loadable(listing);
  TensorMap tensors;
  for (const Entry& entry : header.entries) {
    about(subject(entry.name), [&] {
      if (selection.contains(entry.name))
        tensors[entry.name] = read_elements("load_safetensors", input, listing.at(entry.name));
      else
        input.skip(entry.end - entry.begin, "its data");
    });
  }
  return tensors;
}

}  // namespace io

void save_safetensors(const Path& path, const TensorMap& tensors, const Metadata& metadata) {
  const TensorMap ordered = io::evaluate_for_saving(
      "save_safetensors", tensors, [](const TensorLike& t) { return t.contiguous(); });
  const io::SafetensorsHeader header = io::header_for(ordered, metadata);
  io::about("save_safetensors", path, [&] {
    os::Output output(path);
    io::write_header(output, header);
    for (const auto& entry : header.entries) output.write(io::bytes_of(ordered.at(entry.name)));
    output.commit();
  });
}

}  // namespace sinter
