// OpenBLAS is loaded once in a process, so each test has a process of its own.
#pragma once

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iostream>
#include <sinter/sinter.hpp>
#include <string>

#include "product/product.hpp"

namespace sinter::test {

/// Ends the test's process with a failure unless the condition holds.
#define REQUIRE(...)                                                            \
  do {                                                                          \
    if (!(__VA_ARGS__)) {                                                       \
      std::cerr << __FILE__ << ':' << __LINE__ << ": " #__VA_ARGS__ " fails\n"; \
      std::_Exit(1);                                                            \
    }                                                                           \
  } while (false)

inline constexpr unsigned kSecondsUntilHung = 120;

/// Runs `body` in a new process that looks in `folder` for OpenBLAS first.
inline void in_new_process(const std::string& folder, const std::function<void()>& body) {
  const auto run = [&] {
    alarm(kSecondsUntilHung);
    set_backend(Backend::Interpreter);  // the compiler has a thread of its own
    product::blas_takes_any_size = true;
    body();
    std::_Exit(0);
  };
  const char* path = std::getenv("LD_LIBRARY_PATH");
  const std::string before = path ? path : "";
  setenv("LD_LIBRARY_PATH", (before.empty() ? folder : folder + ":" + before).c_str(), 1);
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
  setenv("LD_LIBRARY_PATH", before.c_str(), 1);
}

inline bool holds_in_forked_child(const std::function<bool()>& condition) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(kSecondsUntilHung);
    std::_Exit(condition() ? 0 : 1);
  }
  int status = 1;
  waitpid(child, &status, 0);
  return status == 0;
}

inline int64_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

/// Lets the address space grow by so much more.
inline void leave_room(size_t mebibytes) {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit limit{pages * getpagesize() + (mebibytes << 20), RLIM_INFINITY};
  REQUIRE(setrlimit(RLIMIT_AS, &limit) == 0);
}

/// Factors with small whole numbers, whose product is exact in any order. Making them starts no
/// thread, and does not load OpenBLAS.
class Factors {
 public:
  Factors(int64_t rows, int64_t inner, int64_t columns, int seed = 0) {
    const ThreadLimit one(1);
    const auto matrix = [&](int64_t m, int64_t n) {
      return Tensor(remainder(arange(m * n) * 5 + seed, 7).to(DType::Float32)).view({m, n}).eval();
    };
    a_ = matrix(rows, inner);
    b_ = matrix(inner, columns);
    wanted_ = matmul(a_, b_, MatmulMode::Reproducible).eval();
  }
  explicit Factors(int64_t size, int seed = 0) : Factors(size, size, size, seed) {}

  bool multiply_right() const {
    const Tensor product = matmul(a_, b_).eval();
    const float* wanted = wanted_.data<float>();
    return std::equal(wanted, wanted + wanted_.numel(), product.data<float>());
  }

  bool multiply_right_by_blas() const { return multiply_right() && blas_available(); }

 private:
  Tensor a_, b_, wanted_;
};

}  // namespace sinter::test
