// Any bytes give a ValueError, or valid programs and problems.
#include "fuzz/frames.hpp"

namespace sinter {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  test::parse_raw_and_reframed(native::kRecordFormat, {bytes, size}, [](ByteSpan file) {
    const native::Recording recording = native::parse_recording(file);
    for (const ByteSpan program : recording.programs) test::check_program(program);
    for (const ByteSpan problem : recording.problems) test::check_problem(problem);
  });
  return 0;
}

}  // namespace sinter
