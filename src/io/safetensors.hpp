// The safetensors format: the header's length in 8 bytes, the header in JSON, the elements.
#pragma once

#include <cstdint>
#include <sinter/io.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "io/input.hpp"
#include "io/selection.hpp"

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

TensorMap read_safetensors(Input& input, const Selection& selection);

}  // namespace sinter::io
