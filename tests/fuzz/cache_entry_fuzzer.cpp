// Any bytes give a ValueError, or an entry or a note that is written as the same bytes.
#include "fuzz/frames.hpp"

namespace sinter {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  test::parse_raw_and_reframed(native::kEntryFormat, {bytes, size}, [](ByteSpan file) {
    const native::CacheEntry entry = native::parse_cache_entry(file);
    SINTER_ASSERT(std::ranges::equal(encode(entry), file));
    SINTER_ASSERT(entry.code.entry < entry.code.image.size());
  });
  test::parse_raw_and_reframed(native::kHeatFormat, {bytes, size}, [](ByteSpan file) {
    SINTER_ASSERT(
        std::ranges::equal(native::encode_heat_note(native::parse_heat_note(file)), file));
  });
  test::parse_raw_and_reframed(native::kChoiceFormat, {bytes, size}, [](ByteSpan file) {
    SINTER_ASSERT(std::ranges::equal(encode(native::parse_choice_note(file)), file));
  });
  return 0;
}

}  // namespace sinter
