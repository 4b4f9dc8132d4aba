// The safetensors format: the header's length in 8 bytes, the header in JSON, the elements.
#pragma once

#include <cstdint>
#include <sinter/io.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "io/selection.hpp"
#include "io/stored.hpp"

namespace sinter::io {

struct SafetensorsHeader {
  struct Entry {
    std::string name, dtype;
    IntList sizes;
    uint64_t begin = 0, end = 0;  ///< bytes from the header's end
  };

  std::vector<Entry> entries;
  Metadata metadata;
};

/// Checks the form of the JSON, but not what its values mean.
SafetensorsHeader parse_safetensors_header(std::string_view json);
std::string to_json(const SafetensorsHeader& header);

/// A sharded checkpoint's index: which file has each tensor.
struct SafetensorsIndex {
  std::map<std::string, std::string> shard_of;
  Metadata metadata;  ///< those entries that are strings, numbers or booleans, as text
};

SafetensorsIndex parse_safetensors_index(std::string_view json);

/// Whether a file can begin with this number. No text begins with such bytes.
bool is_header_length(uint64_t length);

/// The entries come back in the order of their data, which they cover with no gap or overlap.
SafetensorsHeader read_safetensors_header(Input& input);
/// The selected entries. Throws if one is missing, or does not fit its offsets.
Listing listing_of(const SafetensorsHeader& header, const Selection& selection);
/// Throws if one has a dtype that we lack.
void require_loadable(const Listing& listing);

TensorMap read_safetensors(Input& input, const Selection& selection);

}  // namespace sinter::io
