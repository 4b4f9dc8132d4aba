// Steers a puck around an obstacle at 1 kHz, by model predictive path integral control (MPPI).
//
//   example_controller [--one-cycle]
//
// Each cycle perturbs the plan in many random ways, rolls each out over a map of costs, and moves
// the plan toward the cheap ones. CMakeLists.txt records one cycle, and builds its kernels into the
// program, which then needs no compiler.
#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <sinter/sinter.hpp>
#include <string_view>
#include <thread>

#include "../check.hpp"

using namespace sinter;

namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kPeriod = std::chrono::milliseconds(1);
constexpr int kCycles = 1000;
constexpr int64_t kSamples = 512, kHorizon = 24;

// Lengths are in the cells of the map, and times in seconds.
constexpr int64_t kMapSide = 64;
constexpr double kGoalX = 52, kGoalY = 32, kObstacleX = 32, kObstacleY = 31, kObstacleRadius = 6;
constexpr double kPlanStep = 0.015, kFriction = 8, kNoise = 300, kTemperature = 10, kEffort = 2e-6;

/// Number is a double for the real puck, and a Tensor for all the imagined ones.
template <class Number>
struct Puck {
  Number x, y, vx, vy;

  Puck pushed(const Number& ax, const Number& ay, double seconds) const {
    const Number ux = vx + seconds * (ax - kFriction * vx),
                 uy = vy + seconds * (ay - kFriction * vy);
    return {x + seconds * ux, y + seconds * uy, ux, uy};
  }
};

// The distance from the goal, and a penalty in and around the obstacle.
Tensor make_map() {
  const Tensor x = arange(kMapSide) + 0.5, y = x.unsqueeze(1);
  const Tensor to_goal = sqrt(square(x - kGoalX) + square(y - kGoalY));
  const Tensor to_obstacle = sqrt(square(x - kObstacleX) + square(y - kObstacleY));
  return (to_goal + 50 * relu(kObstacleRadius + 3 - to_obstacle)).eval();
}

class Controller {
 public:
  struct Push {
    double x, y;
  };

  Push steer(const Puck<double>& puck) {
    const Tensor tried = plan_.unsqueeze(2) + kNoise * randn({kHorizon, 2, kSamples}, random_);
    const Tensor weights = softmax(costs_of(tried, puck) / -kTemperature, 0);
    plan_.copy_(sum(tried * weights, 2));
    return {plan_(0, 0).item<double>(), plan_(0, 1).item<double>()};
  }

 private:
  Tensor costs_of(const Tensor& pushes, const Puck<double>& start) const {
    const auto cell_of = [](const Tensor& position) {
      return clamp(position, 0, kMapSide - 1).to(DType::Int64);
    };
    const auto step = [&](const auto& state, const auto& items) -> Scanned {
      const Tensor &ax = items[0], &ay = items[1];
      const auto [x, y, vx, vy] =
          Puck<Tensor>{state[0], state[1], state[2], state[3]}.pushed(ax, ay, kPlanStep);
      const Tensor cost = state[4] + map_(cell_of(y), cell_of(x)) + kEffort * (ax * ax + ay * ay);
      return {{x, y, vx, vy, cost}, {}};
    };
    const auto all = [](double value) { return full({kSamples}, value); };
    return scan({all(start.x), all(start.y), all(start.vx), all(start.vy), all(0)},
                {pushes(All, 0), pushes(All, 1)}, step)
        .state[4];
  }

  const Tensor map_ = make_map();
  Tensor plan_ = zeros({kHorizon, 2}).eval();  // the pushes of the next steps
  Generator random_{7};
};

/// What the process has from the system: malloc's heap and mappings, and sinter's idle buffers.
size_t memory_held() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.arena + heap.hblkhd + pooled_bytes();
}

struct Journey {
  Puck<double> puck = {12, 32, 0, 0};
  double clearance = INFINITY;  ///< the least distance from the obstacle
  Clock::duration busy{}, longest_cycle{};

  void cycle(Controller& controller) {
    const Clock::time_point start = Clock::now();
    const auto [ax, ay] = controller.steer(puck);
    const Clock::duration taken = Clock::now() - start;
    busy += taken;
    longest_cycle = std::max(longest_cycle, taken);
    puck = puck.pushed(ax, ay, std::chrono::duration<double>(kPeriod).count());
    clearance =
        std::min(clearance, std::hypot(puck.x - kObstacleX, puck.y - kObstacleY) - kObstacleRadius);
  }
};

void run_in_real_time(Controller& controller) {
  Journey journey;
  reset_stats();
  const size_t memory = memory_held();
  bool took_memory = false;
  Clock::time_point next = Clock::now();
  for (int cycle = 0; cycle < kCycles; ++cycle) {
    journey.cycle(controller);
    took_memory |= memory_held() != memory;
    std::this_thread::sleep_until(next += kPeriod);
  }

  const Stats ran = stats();
  const double miss = std::hypot(journey.puck.x - kGoalX, journey.puck.y - kGoalY);
  using Microseconds = std::chrono::duration<double, std::micro>;
  std::printf("ended %.1f cells from the goal, and passed %.1f from the obstacle\n", miss,
              journey.clearance);
  std::printf("a cycle took %.0f us on average, and %.0f us at most\n",
              Microseconds(journey.busy).count() / kCycles,
              Microseconds(journey.longest_cycle).count());
  example::check(miss < 3 && journey.clearance > 0,
                 "the puck went around the obstacle to the goal");
  example::check(ran.jit_launches >= kCycles && ran.interpreter_launches == 0,
                 "only native code ran");
  example::check(ran.plans_made == 0 && ran.kernels_compiled == 0,
                 "nothing was planned or compiled");
  example::check(!took_memory, "no cycle took memory from the system");
}

}  // namespace

int main(int argc, char** argv) {
  return example::run([&] {
    set_cache_dir("off");
    set_backend(Backend::Precompiled);
    const ThreadLimit one_thread(1);

    // The first cycle plans, maps the native code and fills the pool of buffers.
    Controller controller;
    Journey().cycle(controller);
    if (argc < 2 || argv[1] != std::string_view("--one-cycle")) run_in_real_time(controller);
  });
}
