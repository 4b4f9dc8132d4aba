// What matmul promises with each of Debian's builds of OpenBLAS.
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>

#include <latch>
#include <thread>
#include <vector>

#include "blas/process.hpp"

namespace sinter::test {
namespace {

constexpr const char* kName = "libopenblas.so.0";

class EveryBuild : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(folder() + "/" + kName))
      GTEST_SKIP() << "libopenblas0-" << GetParam() << " is not installed";
  }

  static std::string folder() { return SINTER_SYSTEM_LIBRARIES "/openblas-" + GetParam(); }
  static void run(const std::function<void()>& body) { in_new_process(folder(), body); }
};

class EveryBuildUnderLimits : public EveryBuild {
  void SetUp() override {
    if (SINTER_SANITIZED) GTEST_SKIP() << "the sanitizers do not survive the limits";
    EveryBuild::SetUp();
  }
};

const auto kBuilds = testing::Values("pthread", "openmp", "serial");
const auto kBuildsName = [](const auto& info) { return info.param; };
INSTANTIATE_TEST_SUITE_P(, EveryBuild, kBuilds, kBuildsName);
INSTANTIATE_TEST_SUITE_P(, EveryBuildUnderLimits, kBuilds, kBuildsName);

bool is_mapped(const std::string& part_of_path) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);)
    if (line.find(part_of_path) != std::string::npos) return true;
  return false;
}

int cpus_of_this_thread() {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  return CPU_COUNT(&allowed);
}

// Calls `work` again and again on another thread, from before this returns.
std::jthread keep_doing(const std::function<void()>& work) {
  std::latch begun(1);
  std::jthread thread([&begun, work](const std::stop_token& stop) {
    work();
    begun.count_down();
    while (!stop.stop_requested()) work();
  });
  begun.wait();
  return thread;
}

// Several threads make their first products at the same moment.
void multiply_at_once(int threads, int64_t size, int rounds, const std::function<void()>& first) {
  std::latch ready(threads), go(1);
  std::vector<std::jthread> callers;
  for (int i = 0; i < threads; ++i)
    callers.emplace_back([&, factors = Factors(size, i)] {
      (void)ones({size, size}).eval();  // so that the thread has its own lists and heap
      ready.count_down();
      go.wait();
      for (int round = 0; round < rounds; ++round) REQUIRE(factors.multiply_right());
    });
  ready.wait();
  first();
  go.count_down();
}

// The copy that the program loads for itself.
struct ProgramsCopy {
  void* handle = dlopen(kName, RTLD_NOW | RTLD_GLOBAL);

  /// Its thread count, and OpenMP's if it has that.
  std::pair<int, int> settings() const {
    const auto ask = [&](const char* name) {
      const auto getter = reinterpret_cast<int (*)()>(dlsym(handle, name));
      return getter ? getter() : 0;
    };
    return {ask("openblas_get_num_threads"), ask("omp_get_max_threads")};
  }

  void set_threads(int count) const {
    reinterpret_cast<void (*)(int)>(dlsym(handle, "openblas_set_num_threads"))(count);
  }
};

TEST_P(EveryBuild, IsLoadedOnlyByAProductThatNeedsIt) {
  run([] {
    const Tensor x = ones({9, 9}), integers = x.to(DType::Int32);
    eval(matmul(integers, integers), matmul(x, x, MatmulMode::Reproducible), dot(x[0], x[1]));
    REQUIRE(!is_mapped("libopenblas"));
    REQUIRE(matmul(x, x).eval().is_evaluated() && is_mapped(folder()));
  });
}

TEST_P(EveryBuild, GivesRightProductsToSeveralThreadsAtOnce) {
  run([] {
    multiply_at_once(4, 24, 5000, [] {});
    multiply_at_once(4, 160, 30, [] { REQUIRE(blas_available()); });
  });
}

TEST_P(EveryBuild, StartsNoThreadUnderALimitOfOne) {
  run([] {
    setenv("OPENBLAS_NUM_THREADS", "4", 1);
    setenv("OMP_NUM_THREADS", "4", 1);
    const ThreadLimit one(1);
    const int64_t before = thread_count();
    REQUIRE(Factors(256).multiply_right_by_blas());
    REQUIRE(thread_count() == before);
  });
}

TEST_P(EveryBuild, KeepsTheSettingsOfAProgramThatIsUsingItsOwnCopy) {
  run([] {
    const ProgramsCopy programs;
    programs.set_threads(3);
    const auto before = programs.settings();
    const Factors factors(128);
    {
      const std::jthread watcher =
          keep_doing([&] { REQUIRE(programs.settings().first == before.first); });
      for (int round = 0; round < 50; ++round) REQUIRE(factors.multiply_right_by_blas());
    }
    REQUIRE(programs.settings() == before);
  });
}

TEST_P(EveryBuild, LeavesNoTraceInACopyThatTheProgramLoadsLater) {
  run([] {
    setenv("OMP_NUM_THREADS", "2", 1);
    unsetenv("OPENBLAS_NUM_THREADS");
    REQUIRE(Factors(128).multiply_right_by_blas());
    REQUIRE(!dlopen(kName, RTLD_LAZY | RTLD_NOLOAD) && !std::getenv("OPENBLAS_NUM_THREADS"));
    const int wanted = GetParam() == "serial" ? 1 : std::min(cpus_of_this_thread(), 2);
    REQUIRE(ProgramsCopy().settings().first >= wanted);
  });
}

TEST_P(EveryBuild, LeavesTheAffinityAndTheThreadsOwnValuesAlone) {
  run([] {
    setenv("OMP_PROC_BIND", "true", 1);
    const int cpus = cpus_of_this_thread();
    pthread_key_t key{};
    pthread_key_create(&key, nullptr);
    pthread_setspecific(key, &cpus);
    REQUIRE(Factors(128).multiply_right_by_blas());
    REQUIRE(cpus_of_this_thread() == cpus && pthread_getspecific(key) == &cpus);
  });
}

TEST_P(EveryBuild, MultipliesInAChildForkedDuringProducts) {
  run([] {
    const Factors factors(40);
    const auto multiply = [&] { return factors.multiply_right_by_blas(); };
    const std::jthread one = keep_doing(multiply), two = keep_doing(multiply);
    for (int round = 0; round < (SINTER_SANITIZED ? 20 : 300); ++round)
      REQUIRE(holds_in_forked_child(multiply));
  });
}

// The last destructors of a process run after the loader has shut other namespaces down.
const Factors* factors_at_exit = nullptr;
[[gnu::destructor]] void multiply_at_exit() {
  if (factors_at_exit) std::_Exit(factors_at_exit->multiply_right_by_blas() ? 0 : 1);
}

TEST_P(EveryBuild, MultipliesDuringExit) {
  run([] {
    const Factors factors(128);
    REQUIRE(factors.multiply_right_by_blas());
    factors_at_exit = &factors;
    std::exit(2);
  });
}

TEST_P(EveryBuildUnderLimits, MultipliesWithAnyRoomThatIsLeft) {
  for (const size_t mebibytes : {24, 60, 150, 220, 290, 400, 600}) {
    SCOPED_TRACE(mebibytes);
    run([&] {
      multiply_at_once(3, 128, 20, [&] { leave_room(mebibytes); });
      REQUIRE(mebibytes < 600 || blas_available());
    });
  }
}

TEST_P(EveryBuildUnderLimits, SharesOneBufferWhenThereIsNoRoomForMore) {
  run([] {
    REQUIRE(blas_available());
    multiply_at_once(3, 128, 50, [] { leave_room(24); });
  });
}

TEST_P(EveryBuildUnderLimits, IsLoadedOnceThereIsRoom) {
  run([] {
    const Factors factors(64);
    leave_room(24);
    REQUIRE(factors.multiply_right() && !blas_available());
    leave_room(600);
    REQUIRE(factors.multiply_right_by_blas());
  });
}

TEST_P(EveryBuildUnderLimits, MultipliesWhenThreadsAreRefused) {
  run([] {
    const Factors factors(384);
    constexpr uid_t kNobody = 65534;  // the limit does not bind root
    const rlimit none{0, 0};
    REQUIRE((getuid() != 0 || setuid(kNobody) == 0) && setrlimit(RLIMIT_NPROC, &none) == 0);
    set_num_threads(4);
    REQUIRE(factors.multiply_right_by_blas() && thread_count() == 1);
  });
}

TEST_P(EveryBuildUnderLimits, MultipliesWhenNoFileMayBeWritten) {
  run([] {
    const rlimit none{0, 0};
    REQUIRE(setrlimit(RLIMIT_FSIZE, &none) == 0 && Factors(64).multiply_right());
  });
}

}  // namespace
}  // namespace sinter::test
