// Any bytes give a ValueError, or a bundle that is the same after writing and reading it again.
#include "fuzz/frames.hpp"

namespace sinter {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  test::parse_raw_and_reframed(native::kBundleFormat, {bytes, size}, [](ByteSpan file) {
    const native::Bundle bundle = native::parse_bundle(file);
    const Bytes written = encode(bundle);
    SINTER_ASSERT(encode(native::parse_bundle(written)) == written);
    for (const native::BundledKernel& kernel : bundle.kernels) test::check_program(kernel.program);
    for (const ByteSpan problem : bundle.problems) test::check_problem(problem);
  });
  return 0;
}

}  // namespace sinter
