// Any bytes give an IoError, or a tensor that is the same after saving and loading it again.
#include "fuzz/bytes_input.hpp"
#include "io/npy.hpp"
#include "support/check.hpp"

namespace sinter {
namespace {

Tensor load(const void* bytes, size_t size) {
  test::BytesInput input(static_cast<const uint8_t*>(bytes), size);
  return io::read_npy("load_npy", input);
}

std::string saved(const Tensor& t) { return io::npy_header(t).append(io::bytes_of(t)); }

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  Tensor t;
  try {
    t = load(bytes, size);
  } catch (const IoError&) {
    return 0;
  }
  const std::string file = saved(t);
  SINTER_ASSERT(saved(load(file.data(), file.size())) == file);
  return 0;
}

}  // namespace sinter
