// Any bytes give a ValueError, or valid programs.
#include "fuzz/frames.hpp"

namespace sinter {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  test::parse_raw_and_reframed(native::kRecordFormat, {bytes, size}, [](ByteSpan file) {
    for (const ByteSpan program : native::parse_recording(file).programs)
      test::check_program(program);
  });
  return 0;
}

}  // namespace sinter
