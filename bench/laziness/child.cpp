#include "child.hpp"

#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

#include "support/check.hpp"

namespace sinter::laziness {
namespace {

// For plans and kernels, which do not come from the pool.
constexpr size_t kSpareHeap = size_t{4} << 20;

void limit_cpu_time(double seconds) {
  itimerval timer{};
  timer.it_value.tv_sec = static_cast<time_t>(seconds);
  timer.it_value.tv_usec = static_cast<suseconds_t>(std::fmod(seconds, 1) * 1e6);
  setitimer(ITIMER_PROF, &timer, nullptr);
}

[[noreturn]] void answer(int descriptor, const std::function<Numbers()>& work) {
  try {
    const Numbers numbers = work();
    const auto bytes = static_cast<ssize_t>(numbers.size() * sizeof(double));
    _exit(write(descriptor, numbers.data(), bytes) != bytes);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    _exit(1);
  }
}

Numbers receive(int descriptor) {
  Numbers numbers;
  for (double number = 0; read(descriptor, &number, sizeof number) == sizeof number;)
    numbers.push_back(number);
  close(descriptor);
  return numbers;
}

}  // namespace

Numbers in_child(double cpu_seconds, const std::function<Numbers()>& work) {
  int ends[2];
  SINTER_CHECK(pipe(ends) == 0, IoError, "cannot make a pipe");
  const pid_t child = fork();
  SINTER_CHECK(child >= 0, LimitError, "cannot fork");
  if (child == 0) {
    limit_cpu_time(cpu_seconds);
    answer(ends[1], work);
  }
  close(ends[1]);
  Numbers numbers = receive(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF) return {};
  SINTER_CHECK(status == 0, Error, "a run failed with wait status {}", status);
  return numbers;
}

void fault_in_process() {
  void* volatile spare = std::malloc(kSpareHeap);
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    char *begin = nullptr, *end = nullptr, readable = 0, writable = 0;
    std::sscanf(line.c_str(), "%p-%p %c%c", reinterpret_cast<void**>(&begin),
                reinterpret_cast<void**>(&end), &readable, &writable);
    if (readable == 'r')
      madvise(begin, end - begin, writable == 'w' ? MADV_POPULATE_WRITE : MADV_POPULATE_READ);
  }
  std::free(spare);
}

}  // namespace sinter::laziness
