// An op of your own is an ordinary function. It fuses as a built-in one does, with no registration.
#include <cmath>
#include <cstdio>
#include <sinter/sinter.hpp>
#include <vector>

#include "check.hpp"

using namespace sinter;

namespace {

// A template takes and returns expressions, which own their operands, so `auto` is safe here.
auto mish(const auto& x) { return x * tanh(softplus(x)); }

// A function on tensors can live in another file or library, and fuses all the same: its argument
// and its result are pending.
Tensor huber(const Tensor& error, double limit) {
  const Tensor size = abs(error);
  return where(size < limit, 0.5 * square(error), limit * (size - 0.5 * limit));
}

// It may hold a reduction too.
Tensor rms_norm(const Tensor& x) { return x * rsqrt(mean(square(x), -1, true) + 1e-6); }

// The loss of one row, the long way.
double loss_by_loops(std::vector<double> row, const std::vector<double>& target) {
  const auto width = static_cast<double>(row.size());
  double squares = 0, loss = 0;
  for (double& x : row) {
    x *= std::tanh(std::log1p(std::exp(x)));
    squares += x * x;
  }
  for (size_t i = 0; i < row.size(); ++i) {
    const double error = std::abs(row[i] / std::sqrt(squares / width + 1e-6) - target[i]);
    loss += error < 1 ? error * error / 2 : error - 0.5;
  }
  return loss / width;
}

}  // namespace

int main() {
  return example::run([] {
    const Tensor x = randn({256, 1024}).eval(), target = randn({1024}).eval();

    const Tensor losses = mean(huber(rms_norm(mish(x)) - target, 1.0), -1);
    std::printf("%s\n", explain(losses).c_str());

    reset_stats();
    losses.eval();
    example::check(example::launches() == 1, "the three ops and the mean are one kernel");
    example::check(stats().buffers_allocated == 1, "only the result is stored");

    const double expected = loss_by_loops(x[0].to_vector<double>(), target.to_vector<double>());
    std::printf("the first row's loss is %.6f; loops give %.6f\n", losses[0].item<double>(),
                expected);
    example::check(std::abs(losses[0].item<double>() - expected) < 1e-5, "the two agree");
  });
}
