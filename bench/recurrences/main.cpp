// Times `scan` beside plain loops, and checks that they agree. table.py runs it.
//
//   recurrences FOLDER [CASE...]
//
// For each case it prints a line of JSON, and saves the operands and the result as FOLDER/CASE.npz.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <limits>
#include <sinter/io.hpp>
#include <sinter/sinter.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "loops.hpp"
#include "scans.hpp"

namespace recurrences {
namespace {

using namespace sinter;
using Clock = std::chrono::steady_clock;

constexpr int kRounds = 15;
constexpr auto kTurn = std::chrono::milliseconds(10);

struct Case {
  std::string name;
  TensorMap operands;
  std::function<Tensor()> with_scan;
  std::function<void(const Loops&, float* result)> with_loop;
};

const float* floats(const Tensor& t) { return t.data<float>(); }

// The poles lie well inside the unit circle.
Case biquad_case(int channels, int64_t dim) {
  const Tensor k = (0.1 + 0.4 * rand({5, channels})).eval();
  const Tensor x = (dim == 0 ? randn({kSamples, channels}) : randn({channels, kSamples})).eval();
  const FilterBank bank{k[0], k[1], k[2], k[3], k[4]};
  return {(dim == 0 ? "biquad_" : "biquad_rows_") + std::to_string(channels),
          {{"k", k}, {"x", x}},
          [=] { return bank.filter(x, dim); },
          [=](const Loops& loops, float* y) {
            (dim == 0 ? loops.samples_first : loops.channels_first)(channels, floats(k), floats(x),
                                                                    y);
          }};
}

// The map is smooth, so a trajectory that rounding takes to the next cell costs about the same.
Case rollout_case() {
  const Tensor side = linspace(0, 6, kMapSide);
  const Tensor map = (2 + sin(side.unsqueeze(1)) * cos(side)).eval();
  const auto pushes = [] { return (100 * randn({kSteps, kTrajectories})).eval(); };
  const Tensor push_x = pushes(), push_y = pushes();
  return {"rollout",
          {{"map", map}, {"push_x", push_x}, {"push_y", push_y}},
          [=] { return rollout(map, push_x, push_y); },
          [=](const Loops& loops, float* costs) {
            loops.rollout(floats(map), floats(push_x), floats(push_y), costs);
          }};
}

Tensor evaluated_on(Backend backend, const Case& measured) {
  set_backend(backend);
  return measured.with_scan().eval();
}

Tensor checked_result(const Case& measured) {
  const auto require = [&](bool holds, const char* problem) {
    if (!holds) throw std::runtime_error(measured.name + ": " + problem);
  };
  const Tensor result = evaluated_on(Backend::Jit, measured);
  require(equal(result, evaluated_on(Backend::Interpreter, measured)), "the backends differ");
  Tensor plain = empty(result.sizes());
  measured.with_loop(kStrict, plain.mutable_data<float>());
  require(equal(result, plain), "the loop without fma gives other numbers");
  measured.with_loop(kContracted, plain.mutable_data<float>());
  require(allclose(result, plain, 1e-4, 1e-4), "the loop with fma is not close");
  return result;
}

struct Runner {
  const char* name;
  std::function<void()> call;
  double best_seconds = std::numeric_limits<double>::infinity();

  // At least two calls, since the first finds the cache full of another runner's data.
  void take_turn() {
    const Clock::time_point end = Clock::now() + kTurn;
    for (int calls = 0; calls < 2 || Clock::now() < end; ++calls) {
      const Clock::time_point start = Clock::now();
      call();
      best_seconds =
          std::min(best_seconds, std::chrono::duration<double>(Clock::now() - start).count());
    }
  }
};

void measure(const Case& measured, const std::string& folder) {
  TensorMap saved = measured.operands;
  saved["result"] = checked_result(measured);
  save_npz(folder + "/" + measured.name + ".npz", saved);

  Tensor plain = empty(saved["result"].sizes());
  float* const out = plain.mutable_data<float>();
  Runner runners[] = {{"sinter", [&] { evaluated_on(Backend::Jit, measured); }},
                      {"loop", [&] { measured.with_loop(kStrict, out); }},
                      {"loop with fma", [&] { measured.with_loop(kContracted, out); }},
                      {"interpreter", [&] { evaluated_on(Backend::Interpreter, measured); }}};
  for (int round = 0; round < kRounds; ++round)
    for (Runner& runner : runners) runner.take_turn();

  std::printf(R"({"name": "%s")", measured.name.c_str());
  for (const Runner& runner : runners)
    std::printf(R"(, "%s": %.4g)", runner.name, runner.best_seconds);
  std::puts("}");
}

void run(const std::string& folder, const std::vector<std::string>& names) {
  set_num_threads(1);
  std::vector<Case> cases;
  for (const int channels : {1, 8, 64, 1024}) cases.push_back(biquad_case(channels, 0));
  for (const int channels : {8, 64, 1024}) cases.push_back(biquad_case(channels, 1));
  cases.push_back(rollout_case());
  for (const std::string& name : names)
    if (std::ranges::find(cases, name, &Case::name) == cases.end())
      throw std::runtime_error("there is no case " + name);
  for (const Case& measured : cases)
    if (names.empty() || std::ranges::count(names, measured.name)) measure(measured, folder);
}

}  // namespace
}  // namespace recurrences

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("usage: recurrences FOLDER [CASE...]");
  recurrences::run(argv[1], {argv + 2, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "recurrences: %s\n", error.what());
  return 1;
}
