// Any bytes give a ValueError, or a bundle that is the same after writing and reading it again.
#include "fuzz/frames.hpp"

namespace sinter {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  test::parse_raw_and_reframed(cache::kBundleFormat, {bytes, size}, [](ByteSpan file) {
    const cache::Bundle bundle = cache::parse_bundle(file);
    const Bytes written = encode(bundle);
    SINTER_ASSERT(encode(cache::parse_bundle(written)) == written);
    for (const cache::BundledKernel& kernel : bundle.kernels) test::check_program(kernel.program);
  });
  return 0;
}

}  // namespace sinter
