// Prepares a photo for a neural network: bytes in height x width x 3 become normalized floats in
// 3 x height x width.
//
//   ./dev run [IN.npy [OUT.npy]]
#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <sinter/sinter.hpp>
#include <sstream>

using namespace sinter;

namespace {

struct Normalization {
  Tensor mean = tensor({0.485f, 0.456f, 0.406f});
  Tensor sigma = tensor({0.229f, 0.224f, 0.225f});

  Tensor fused(const Tensor& x) const {
    return ((x / 255 - mean) / sigma).permute({2, 0, 1}).contiguous();
  }

  // What an eager library does: a kernel and a buffer for each op.
  Tensor op_by_op(const Tensor& x) const {
    const Tensor scaled = (x / 255).eval();
    const Tensor centered = (scaled - mean).eval();
    const Tensor normalized = (centered / sigma).eval();
    return normalized.permute({2, 0, 1}).contiguous();
  }
};

// Colored rings around the center.
Tensor draw_picture(int64_t height, int64_t width) {
  const Tensor y = linspace(-1, 1, height).view({height, 1, 1});
  const Tensor x = linspace(-1.5, 1.5, width).view({1, width, 1});
  const Tensor phase = tensor({0.0f, 2.1f, 4.2f});
  return (127.5 + 127.5 * cos(12 * sqrt(x * x + y * y) + phase)).to(DType::UInt8).eval();
}

Tensor load_photo(const char* path) {
  Tensor photo = load_npy(path);
  if (photo.dtype() == DType::UInt8 && photo.dim() == 3 && photo.size(2) == 3) return photo;
  std::ostringstream message;
  message << "'" << path << "' holds " << photo.dtype() << " " << photo.sizes()
          << ", but a photo is UInt8 [height, width, 3]";
  throw ValueError(message.str());
}

void describe(const char* label, const Tensor& t) {
  std::cout << label << t.dtype() << ", sizes " << t.sizes() << ", strides " << t.strides()
            << (t.is_evaluated() ? "\n" : ", not computed yet\n");
}

// Prints the best of several runs, so the first one's compiling does not count.
template <class Prepare>
void report_time(const char* label, Backend backend, Prepare prepare) {
  using Clock = std::chrono::steady_clock;
  set_backend(backend);
  auto best = Clock::duration::max();
  for (int run = 0; run < 10; ++run) {
    const auto start = Clock::now();
    prepare().eval();
    best = std::min(best, Clock::now() - start);
  }
  std::cout << label << std::fixed << std::setprecision(3) << std::setw(9)
            << std::chrono::duration<double, std::milli>(best).count() << " ms\n";
}

void run(const char* input, const char* output) {
  const Tensor photo = input ? load_photo(input) : draw_picture(720, 1080);
  const Normalization normalization;
  const Tensor result = normalization.fused(photo);
  describe("photo:  ", photo);
  describe("result: ", result);
  std::cout << "\n" << explain(result) << "\n";

  const bool can_compile = jit_available();
  const Backend fastest = can_compile ? Backend::Jit : Backend::Interpreter;
  set_backend(fastest);
  reset_stats();
  result.eval();
  const Stats used = stats();
  std::cout << "native kernels run: " << used.jit_launches
            << ", interpreted: " << used.interpreter_launches
            << ", buffers allocated: " << used.buffers_allocated << "\n\n";

  const auto fused = [&] { return normalization.fused(photo); };
  report_time("op by op           ", fastest, [&] { return normalization.op_by_op(photo); });
  report_time("fused, interpreted ", Backend::Interpreter, fused);
  if (can_compile)
    report_time("fused, compiled    ", Backend::Jit, fused);
  else
    std::cout << "fused, compiled    not timed: there is no JIT; `sinter info` says why\n";

  if (!output) return;
  save_npy(output, result);
  std::cout << "\nwrote " << output << "\n";
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 3) {
    std::cerr << "usage: photo [IN.npy [OUT.npy]]\n";
    return 2;
  }
  try {
    run(argc > 1 ? argv[1] : nullptr, argc > 2 ? argv[2] : nullptr);
  } catch (const Error& error) {
    std::cerr << "photo: " << error.what() << "\n";
    return 1;
  }
}
