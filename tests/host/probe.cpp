// A fresh process for the tests. It takes the steps that its arguments name, and prints counts.
#include <dlfcn.h>
#include <sched.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <sinter/sinter.hpp>
#include <string>
#include <thread>

using namespace sinter;

namespace {

int cpus_of(int thread) {
  cpu_set_t cpus;
  return sched_getaffinity(thread, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 0;
}

void pin() {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
}

void work() {
  const Tensor x = ones({1 << 22}).eval();
  for (int round = 0; round < 8; ++round) exp(x).eval();
  int unpinned = 0;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task"))
    unpinned += cpus_of(std::stoi(thread.path().filename())) > 1;
  std::printf("threads=%d own_cpus=%d unpinned=%d\n", num_threads(), cpus_of(0), unpinned);
}

void multiply() {
  const Tensor x = ones({512, 512}).eval();
  const bool is_right = all(matmul(x, x + x.t()).eval() == 1024).item<bool>();
  std::printf("blas=%d right=%d\n", blas_available(), is_right);
}

// The program's own setting for MKL, before and after a product.
void multiply_beside_mkl() {
  void* const mkl = dlopen(std::getenv("SINTER_BLAS"), RTLD_NOW);
  const auto set_threads = reinterpret_cast<int (*)(int)>(dlsym(mkl, "MKL_Set_Num_Threads_Local"));
  set_threads(5);
  multiply();
  std::printf("mkl_threads=%d\n", set_threads(0));
}

void take(const std::string& step) {
  if (step == "pin") pin();
  if (step == "work") work();
  if (step == "work-on-a-pinned-thread") std::thread([] { pin(), work(); }).join();
  if (step == "multiply") multiply();
  if (step == "multiply-beside-mkl") multiply_beside_mkl();
  if (step == "npz") save_npz("x.npz", {{"x", ones({1})}});
#ifdef _OPENMP
  if (step == "openmp") {
#pragma omp parallel num_threads(2)
    sched_yield();
  }
#endif
}

}  // namespace

int main(int count, char** arguments) {
  set_backend(Backend::Interpreter);  // the compiler has a thread of its own
  try {
    for (int i = 1; i < count; ++i) take(arguments[i]);
  } catch (const Error& error) {
    std::puts(error.what());
    return 1;
  }
}
