// The two ways to run a network:
//
//   PROGRAM expected.safetensors               checks a small one against PyTorch's output
//   PROGRAM --time small|large THREADS FILE    times it, and saves times and outputs for race.py
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>
#include <sinter/sinter.hpp>
#include <string>
#include <vector>

#include "../check.hpp"

namespace example {

using Named = std::map<std::string, sinter::Tensor>;

inline void check_close(const std::string& name, const sinter::Tensor& output,
                        const Named& expected, float tolerance) {
  const auto error = amax(abs(output - expected.at(name))).item<float>();
  std::printf("%s: the largest difference from PyTorch is %.1e\n", name.c_str(), error);
  check(error < tolerance, "the output matches PyTorch's");
}

/// Notes the output of `work` and its best time, once its kernels are compiled.
template <class Work>
void time(const std::string& name, Named& results, Work work) {
  using Clock = std::chrono::steady_clock;
  constexpr int kWarmUps = 3, kRounds = 5;
  auto best = Clock::duration::max();
  for (int round = -kWarmUps; round < kRounds; ++round) {
    sinter::wait_for_compiles();
    const Clock::time_point start = Clock::now();
    results[name] = work().eval();
    if (round >= 0) best = std::min(best, Clock::now() - start);
  }
  results[name + " seconds"] = sinter::tensor({std::chrono::duration<double>(best).count()});
}

inline int run(int argc, char** argv, void (*check_all)(const Named& expected),
               Named (*time_all)(bool large)) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  return run([&] {
    if (words.size() == 1) return check_all(sinter::load_safetensors(words[0]));
    if (words.size() != 4 || words[0] != "--time")
      throw std::invalid_argument("give expected.safetensors, or --time small|large THREADS FILE");
    sinter::set_num_threads(std::stoi(words[2]));
    sinter::save_safetensors(words[3], time_all(words[1] == "large"));
  });
}

}  // namespace example
