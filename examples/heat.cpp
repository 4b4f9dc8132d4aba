// Lets heat spread through a plate, checks the result against the exact solution, and draws it.
//
//   example_heat [PICTURE.ppm]
#include "heat.hpp"

#include <cmath>
#include <cstdio>
#include <fstream>
#include <numbers>
#include <sinter/sinter.hpp>

#include "check.hpp"

using namespace sinter;

namespace {

Tensor simulate(const Tensor& start, int steps) {
  Tensor now = start.clone(), next = zeros_like(start);
  for (int i = 0; i < steps; ++i) {
    heat::step(now, next);
    now.swap(next);
  }
  return now;
}

// The same without stepping: the field is a sum of sine waves, and each step scales each wave by a
// factor of its own.
Tensor solve_exactly(const Tensor& start, int steps) {
  const int64_t gaps = start.size(0) - 1;
  const Tensor k = arange(1, gaps, 1, DType::Float64);
  const Tensor angles = k * std::numbers::pi / gaps;
  const Tensor waves = sin(outer(k, angles)) * std::sqrt(2.0 / static_cast<double>(gaps));
  const auto transform = [&](const Tensor& x) { return matmul(matmul(waves, x), waves); };

  const Tensor loss = 2 * heat::kRate * (1 - cos(angles));
  const Tensor factors = pow(1 - loss - loss.unsqueeze(1), steps);
  return pad(transform(factors * transform(heat::inner(start).to(DType::Float64))), {1, 1, 1, 1});
}

// From black through red and yellow to white, as [height, width, 3] bytes.
Tensor colours_of(const Tensor& field) {
  const Tensor level = (field / amax(field)).unsqueeze(2);
  return round(255 * clamp(3 * level - arange(3), 0, 1)).to(DType::UInt8);
}

void save_picture(const char* path, const Tensor& colours) {
  const Tensor bytes = colours.contiguous();
  std::ofstream file(path, std::ios::binary);
  file << "P6\n" << bytes.size(1) << ' ' << bytes.size(0) << "\n255\n";
  file.write(static_cast<const char*>(bytes.data<void>()), bytes.numel());
  file.close();
  example::check(file.good(), "the picture could be written");
}

}  // namespace

int main(int argc, char** argv) {
  return example::run([&] {
    constexpr int kSize = 256, kSteps = 400;
    const Tensor start = heat::first_field(kSize);
    const Tensor field = simulate(start, kSteps);

    const double error = amax(abs(field - solve_exactly(start, kSteps))).item<double>();
    std::printf("after %d steps the hottest cell is at %.4f; the largest error is %.1e\n", kSteps,
                amax(field).item<double>(), error);
    example::check(error < 1e-5, "the field matches the exact solution");

    const char* path = argc > 1 ? argv[1] : "heat.ppm";
    save_picture(path, colours_of(field));
    std::printf("wrote %s\n", path);
  });
}
