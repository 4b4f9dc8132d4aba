// The moments that a real OpenBLAS cannot be held at.
#include <pthread.h>
#include <sys/socket.h>

#include <cstring>
#include <sinter/linalg.hpp>
#include <thread>

#include "blas/process.hpp"

namespace sinter::test {
namespace {

// A point in the mock at which a thread waits until it is let go.
class Stop {
 public:
  explicit Stop(const char* variable) {
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends_) == 0);
    setenv(variable, std::to_string(ends_[1]).c_str(), 1);
  }

  void wait_until_reached() const {
    char byte = 0;
    REQUIRE(read(ends_[0], &byte, 1) == 1);
  }

  void let_go() const { REQUIRE(write(ends_[0], "", 1) == 1); }

  /// The newest handler runs first, so this comes just before sinter sees the fork.
  void let_go_at_fork() const {
    static const Stop* stop = this;
    pthread_atfork([] { stop->let_go(); }, nullptr, nullptr);
  }

 private:
  int ends_[2]{};
};

// By its path, since a run path may lead to a real one.
void with_mock(const std::function<void()>& body, const std::string& folder = SINTER_MOCK_FOLDER) {
  in_new_process(folder, [&] {
    setenv("SINTER_BLAS", (folder + "/libopenblas.so.0").c_str(), 1);
    body();
  });
}

constexpr const char* kInLoading = "OPENBLAS_MOCK_STOPS_IN_LOADING";
constexpr const char* kInThreeRows = "OPENBLAS_MOCK_STOPS_IN_THREE_ROWS";

TEST(MockBlas, AForkWaitsForLoadingAndForAProduct) {
  for (const char* point : {kInLoading, kInThreeRows})
    with_mock([&] {
      const Stop stop(point);
      const Factors three_rows(3, 9, 3), other(9);
      const std::jthread thread([&] { REQUIRE(three_rows.multiply_right_by_blas()); });
      stop.wait_until_reached();
      stop.let_go_at_fork();
      REQUIRE(holds_in_forked_child([&] { return other.multiply_right_by_blas(); }));
    });
}

TEST(MockBlas, AChildOfAForkThatGaveUpWaitingUsesOurOwnProduct) {
  with_mock([] {
    const Stop stop(kInLoading);
    const Factors factors(9);
    const std::jthread thread([] { REQUIRE(blas_available()); });
    stop.wait_until_reached();
    REQUIRE(holds_in_forked_child([&] { return factors.multiply_right() && !blas_available(); }));
    stop.let_go();
  });
}

TEST(MockBlas, AThreadedBuildTakesTwoCallersAtOnce) {
  with_mock([] {
    const Stop stop(kInThreeRows);
    const Factors three_rows(3, 9, 3), other(9);
    const std::jthread thread([&] { REQUIRE(three_rows.multiply_right_by_blas()); });
    stop.wait_until_reached();
    REQUIRE(other.multiply_right_by_blas());
    stop.let_go();
  });
}

TEST(MockBlas, ASerialBuildHasOneCallerAtATime) {
  with_mock([] {
    setenv("OPENBLAS_MOCK_IS_SERIAL", "1", 1);
    const Factors factors(9);
    const auto multiply = [&] {
      for (int round = 0; round < 500; ++round) REQUIRE(factors.multiply_right_by_blas());
    };
    const std::jthread one(multiply), two(multiply), three(multiply), four(multiply);
  });
}

TEST(MockBlas, AFileThatCannotBeLoadedLeavesOurOwnProduct) {
  const std::filesystem::path folder = SINTER_MOCK_FOLDER "/broken";
  std::filesystem::create_directories(folder);
  std::ofstream(folder / "libopenblas.so.0") << "no library";
  with_mock([] { REQUIRE(Factors(64).multiply_right() && !blas_available()); }, folder);
}

TEST(MockBlas, AKernelsMallocIsNotRefused) {
  if (SINTER_SANITIZED) GTEST_SKIP() << "the sanitizers do not survive the limit";
  with_mock([] {
    const ThreadLimit one(1);
    const Factors long_rows(2, 250'000, 2);
    REQUIRE(Factors(9).multiply_right_by_blas());
    leave_room(1);
    REQUIRE(long_rows.multiply_right_by_blas());
  });
}

// The mock has no LAPACK.
TEST(MockBlas, LeavesSmallMatricesToOurOwnCodeAndNamesThePackageForOthers) {
  with_mock([] {
    const Tensor small = eye(8) * 4;
    REQUIRE(equal(linalg::solve(small, linalg::cholesky(small)), linalg::inv(small) * 2));
    REQUIRE(linalg::det(small).item<int>() == 65536);
    try {
      linalg::inv(eye(9));
      REQUIRE(false);
    } catch (const Error& error) {
      REQUIRE(std::string_view(error.what()).starts_with("linalg::inv: needs LAPACK"));
      REQUIRE(std::strstr(error.what(), "libopenblas0-pthread"));
    }
  });
}

}  // namespace
}  // namespace sinter::test
