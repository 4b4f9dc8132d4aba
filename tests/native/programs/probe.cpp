// A fresh process for the tests. It takes the steps that its arguments name (see kSteps), checks
// every value that it computes, and ends by printing a line of counts.
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <sinter/sinter.hpp>
#include <string>
#include <thread>
#include <vector>

using namespace sinter;

namespace {

enum class Mishap { None, FullDisk, KilledWhileWriting, NoExecutableMemory };
std::atomic<Mishap> mishap{Mishap::None};

void require(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "probe: %s\n", what);
  _exit(3);
}

// Each bit of `id` picks an op, so that each id is a kernel of its own.
template <class T>
T formula(int id, T x, float scalar) {
  T y = x * scalar;
  for (int bit = 0; bit < 12; ++bit) y = id >> bit & 1 ? T(y - x) : T(y * x);
  return y;
}

void check(int id, const Tensor& x, float scalar = 3) {
  const Tensor y = formula(id, x, scalar).eval();
  const float *first = y.data<float>(), wanted = formula(id, 1.125f, scalar);
  require(first[0] == wanted && first[y.numel() / 2] == wanted && first[y.numel() - 1] == wanted,
          "wrong value");
}

// It is filled without a kernel, so that the counts are those of `formula` alone.
Tensor filled(int64_t size) { return tensor(std::vector<float>(size, 1.125f)); }

void run(int id, int64_t size, int times) {
  const Tensor x = filled(size);
  while (times--) check(id, x);
}

// Far more work than a compile is.
void run_hot(int id) { run(id, 1 << 16, 2000); }

// Broadcasts and reductions, whose plans depend on the sizes.
void run_on_matrix(int64_t rows, int64_t columns) {
  const Tensor x = filled(rows * columns).view({rows, columns});
  Tensor(x * filled(rows).view({rows, 1}) + filled(columns)).eval();
  sum(x * x, 1).eval();
  mean(x * x, 0).eval();
  sum(exp(x.flatten())).eval();
  mean(x * x).eval();
  argmax(x, 1).eval();
  softmax(x, 1).eval();
}

// Formulas of many kinds. tests/native/fixtures has their recordings in each format.
void run_survey() {
  const Tensor x = filled(640).view({64, 10}), points = filled(192).view({64, 3});
  const auto distances = [](const Tensor& p) { return sum(square(p.unsqueeze(1) - p), -1); };
  softmax(x, 1).eval();
  cumsum(x, 1).eval();
  argmin(distances(x), 1).eval();
  sum(sqrt(distances(points)), 1).eval();
  Tensor(silu(x.to(DType::BFloat16)) * filled(10)).eval();
  Tensor(x.t() + filled(640).view({10, 64})).contiguous().eval();
  Tensor(floor_divide(points.select(1, 0).to(DType::Int32), 255) + points.select(1, 1)).eval();
  const Tensor average = mean(x, 1, true);
  eval(average, Tensor(x - average));
}

// Launches that have every knob to turn, often enough for duels. It prints a hash of all their
// bits.
void print_digest() {
  manual_seed(1);
  const Tensor a = randn({1100, 1300}).eval(), b = randn({1300, 1100}).eval();
  uint32_t digest = 0;
  for (int round = 0; round < 12; ++round)
    for (const Tensor& y : {Tensor(a * 3 + b.t()), sum(a * b.t(), 0), sum(a * a, 1), sum(a * a)})
      for (const float value : y.to_vector<float>())
        digest = digest * 31 + std::bit_cast<uint32_t>(value);
  std::printf("digest=%u\n", digest / 2);
}

std::string read_file(const std::string& path) {
  std::string text;
  std::FILE* file = std::fopen(path.c_str(), "r");
  if (!file) return text;
  for (int c; (c = std::fgetc(file)) != EOF;) text += static_cast<char>(c);
  std::fclose(file);
  return text;
}

long status_field(const std::string& status, const std::string& name, int base = 10) {
  return std::strtol(&status.at(status.find(name) + name.size()), nullptr, base);
}

void report() {
  const Stats s = stats();
  const std::string maps = read_file("/proc/self/maps"), status = read_file("/proc/self/status");
  std::printf("native=%lu interpreted=%lu compiled=%lu disk=%lu bundled=%lu llvm=%d threads=%ld\n",
              s.jit_launches, s.interpreter_launches, s.kernels_compiled, s.disk_cache_hits,
              s.bundle_hits, maps.find("libsinter_jit") != maps.npos,
              status_field(status, "Threads:"));
}

void run_on_threads(int id) {
  std::vector<std::jthread> threads;
  while (threads.size() < 8) threads.emplace_back(run, id, 100, 1);
}

// The first thread is counting references without locked instructions as the others join in.
void share_with_newcomers() {
  const Tensor x = filled(4);
  const auto work = [&] {
    for (int i = 0; i < 20'000; ++i) require((x[i % 4] * 2).numel() == 1, "wrong size");
  };
  {
    const std::jthread second(work), third(work);
    work();
  }
  const Tensor before = x + 1;
  x.zero_();
  require(sum(before).item<float>() == 8.5f, "wrong value");
}

// The child goes on with the steps, and the parent only passes on how it ended.
void continue_in_child() {
  const pid_t child = fork();
  if (child == 0) return reset_stats();
  int status = 0;
  require(waitpid(child, &status, 0) == child && WIFEXITED(status), "the child crashed");
  _exit(WEXITSTATUS(status));
}

void use_other_llvm() {
  void* llvm = dlopen("libLLVM-19.so", RTLD_NOW | RTLD_GLOBAL);
  if (!llvm) _exit(77);
  void* context = reinterpret_cast<void* (*)()>(dlsym(llvm, "LLVMContextCreate"))();
  reinterpret_cast<void (*)(void*)>(dlsym(llvm, "LLVMContextDispose"))(context);
}

// With the signal blocked here, only a thread that fails to block it can take it, and be killed.
void signal_self() {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
  kill(getpid(), SIGUSR1);
  usleep(20'000);
}

void limit_file_size(const char* bytes) {
  const rlimit limit{std::stoul(bytes), RLIM_INFINITY};
  require(setrlimit(RLIMIT_FSIZE, &limit) == 0, "setrlimit failed");
}

void leave_headroom(int megabytes) {
  const long kilobytes =
      status_field(read_file("/proc/self/status"), "VmSize:") + 1024L * megabytes;
  const rlimit limit{static_cast<rlim_t>(kilobytes) * 1024, RLIM_INFINITY};
  require(setrlimit(RLIMIT_AS, &limit) == 0, "setrlimit failed");
}

void vary_scalars() {
  const Tensor x = filled(100);
  for (int i = 0; i < 1000; ++i) check(0, x, static_cast<float>(i) / 7);
}

void load_from_memory(const char* path) {
  const std::string bytes = read_file(path);
  load_bundle(bytes.data(), bytes.size());
}

// Made before main, and so destroyed after the library's exit handler has run.
struct ComputesLast {
  Tensor x;
  ~ComputesLast() {
    for (int i = 0; x.defined() && i < 500; ++i) check(77, x);
  }
} computes_last;

using Arguments = char**;
int number(const char* text) { return std::stoi(text); }

const struct Step {
  std::string_view name;
  int argument_count;
  void (*take)(Arguments);
} kSteps[] = {
    {"run", 3, [](Arguments a) { run(number(a[0]), number(a[1]), number(a[2])); }},
    {"small", 1, [](Arguments a) { run(number(a[0]), 100, 1); }},
    {"hot", 1, [](Arguments a) { run_hot(number(a[0])); }},
    {"matrix", 2, [](Arguments a) { run_on_matrix(number(a[0]), number(a[1])); }},
    {"survey", 0, [](Arguments) { run_survey(); }},
    {"digest", 0, [](Arguments) { print_digest(); }},
    {"newcomers", 0, [](Arguments) { share_with_newcomers(); }},
    {"threads", 1, [](Arguments a) { run_on_threads(number(a[0])); }},
    {"scalars", 0, [](Arguments) { vary_scalars(); }},
    {"static", 0, [](Arguments) { computes_last.x = filled(1 << 16); }},
    {"wait", 0, [](Arguments) { wait_for_compiles(); }},
    {"reset", 0, [](Arguments) { reset_stats(); }},
    {"fork", 0, [](Arguments) { continue_in_child(); }},
    {"signal", 0, [](Arguments) { signal_self(); }},
    {"other-llvm", 0, [](Arguments) { use_other_llvm(); }},
    {"jit", 0, [](Arguments) { set_backend(Backend::Jit); }},
    {"interpreter", 0, [](Arguments) { set_backend(Backend::Interpreter); }},
    {"precompiled", 0, [](Arguments) { set_backend(Backend::Precompiled); }},
    {"cache-dir", 1, [](Arguments a) { set_cache_dir(a[0]); }},
    {"bundle", 1, [](Arguments a) { load_bundle(a[0]); }},
    {"bundle-in-memory", 1, [](Arguments a) { load_from_memory(a[0]); }},
    {"misses", 0,
     [](Arguments) {
       for (const BundleMiss& miss : bundle_misses()) {
         const auto& [name, program] = miss;
         std::printf("missed %s: %s\n%s", name.c_str(), miss.reason.c_str(), program.c_str());
       }
     }},
    {"file-size-limit", 1, [](Arguments a) { limit_file_size(a[0]); }},
    {"headroom", 1, [](Arguments a) { leave_headroom(number(a[0])); }},
    {"pool", 1, [](Arguments a) { set_num_threads(number(a[0])); }},
    {"full-disk", 0, [](Arguments) { mishap = Mishap::FullDisk; }},
    {"die-writing", 0, [](Arguments) { mishap = Mishap::KilledWhileWriting; }},
    {"no-exec", 0, [](Arguments) { mishap = Mishap::NoExecutableMemory; }},
};

}  // namespace

// The library calls these two in place of the C library's, which is how mishaps reach it.
extern "C" ssize_t write(int file, const void* bytes, size_t size) {
  struct stat status{};
  const bool fails = (mishap == Mishap::FullDisk || mishap == Mishap::KilledWhileWriting) &&
                     fstat(file, &status) == 0 && S_ISREG(status.st_mode);
  const ssize_t written = syscall(SYS_write, file, bytes, fails ? size / 2 : size);
  if (!fails) return written;
  if (mishap == Mishap::KilledWhileWriting) raise(SIGKILL);
  errno = ENOSPC;
  return -1;
}

extern "C" int mprotect(void* address, size_t size, int protection) noexcept {
  if (mishap != Mishap::NoExecutableMemory || !(protection & PROT_EXEC))
    return static_cast<int>(syscall(SYS_mprotect, address, size, protection));
  errno = EACCES;
  return -1;
}

int main(int count, char** arguments) {
  set_num_threads(1);
  try {
    for (int i = 1; i < count; ++i) {
      const Step* step = std::ranges::find(kSteps, arguments[i], &Step::name);
      require(step != std::end(kSteps) && i + step->argument_count < count, "bad step");
      step->take(arguments + i + 1);
      i += step->argument_count;
    }
  } catch (const Error& error) {
    std::printf("error: %s\n", error.what());
    return 1;
  }
  report();
}
