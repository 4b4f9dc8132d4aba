// Any bytes give an IoError, or tensors that together are no larger than twice the file.
#include "fuzz/bytes_input.hpp"
#include "io/safetensors.hpp"
#include "io/stored.hpp"

namespace sinter {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  try {
    test::BytesInput input(bytes, size);
    size_t loaded = 0;
    for (const auto& [name, t] : io::read_safetensors(input, {})) loaded += io::bytes_of(t).size();
    SINTER_ASSERT(loaded < 2 * size);
  } catch (const IoError&) {
  }
  // Mutations seldom keep the header's length right, so the JSON is also tried by itself.
  try {
    const std::string_view text(reinterpret_cast<const char*>(bytes), size);
    const std::string json =
        io::to_json(io::parse_safetensors_header(text.substr(std::min<size_t>(8, size))));
    SINTER_ASSERT(io::to_json(io::parse_safetensors_header(json)) == json);
  } catch (const IoError&) {
  }
  try {
    io::parse_safetensors_index({reinterpret_cast<const char*>(bytes), size});
  } catch (const IoError&) {
  }
  return 0;
}

}  // namespace sinter
