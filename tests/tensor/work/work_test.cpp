// How much ops of src/tensor compute.
#include "support/backends.hpp"
#include "support/work_meter.hpp"

namespace sinter::test {
namespace {

template <class Action>
double work_by(Action action) {
  set_backend(Backend::Interpreter);
  const ThreadLimit one(1);  // a meter counts on one thread
  const WorkMeter meter(1e9);
  action();
  return meter.work();
}

double work_for(const Tensor& result) {
  return work_by([&] { result.eval(); });
}

TEST(Work, OfFindingAnExtremeInALongRowIsAboutThatOfTakingIt) {
  const Tensor x = rand({4, 200'003}).eval();
  EXPECT_LT(work_for(argmax(x, 1)), 1.3 * work_for(amax(x, 1)));
  EXPECT_LT(work_for(argmin(abs(x))), 1.3 * work_for(amin(abs(x))));
}

TEST(Work, OfAScatterInPlaceDoesNotGrowWithTheDestination) {
  const auto work_on = [](int64_t rows, DType dtype) {
    const Tensor x = zeros({rows, 64}, dtype).eval(), source = ones({3, 64}, dtype).eval();
    return work_by([&] { x.index_add_(0, tensor({7, 2, 7}), source); });
  };
  for (const DType dtype : {DType::Float32, DType::Float16})
    EXPECT_LT(work_on(40'000, dtype), 1.1 * work_on(4000, dtype));
}

}  // namespace
}  // namespace sinter::test
