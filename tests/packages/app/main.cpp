// A user's program. It succeeds if a fused kernel ran as native code.
#include <cmath>
#include <iostream>
#include <sinter/dlpack.hpp>
#include <sinter/sinter.hpp>

using namespace sinter;

int main() {
  set_backend(Backend::Jit);
  const Tensor x = tensor({1.0f, 4.0f, 9.0f});
  reset_stats();
  const Tensor y = sqrt(x) * sqrt(4.0) + abs(-1);
  std::cout << y << "\n";
  const bool right = y.to_vector<float>() == std::vector{3.0f, 5.0f, 7.0f} &&
                     y.accessor<const float, 1>()(2) == y.span<const float>().back();
  const bool fused = stats().jit_launches == 1;

  try {
    load_npy("no such file");
  } catch (const IoError&) {
    return right && fused ? 0 : 1;
  }
  return 1;
}
