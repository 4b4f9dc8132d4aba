#include "os/cpus.hpp"

#include <dirent.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <thread>
#include <vector>

#include "os/process.hpp"
#include "os/shared_library.hpp"
#include "os/threads.hpp"
#include "support/format.hpp"
#include "support/once.hpp"

namespace sinter::os {
namespace {

// Empty on a machine with more CPUs than the type can hold.
cpu_set_t cpus_of(int thread_id) {
  cpu_set_t cpus;
  if (sched_getaffinity(thread_id, sizeof cpus, &cpus) != 0) CPU_ZERO(&cpus);
  return cpus;
}

void add(cpu_set_t& cpus, const cpu_set_t& more) { CPU_OR(&cpus, &cpus, &more); }

// Linux keeps a set of CPUs for each thread, and none for the process. This is the nearest to one.
cpu_set_t cpus_at_load;

[[gnu::constructor]] void note_cpus_at_load() {
  cpus_at_load = cpus_of(0);
  DIR* const threads = single_threaded() ? nullptr : opendir("/proc/self/task");
  if (!threads) return;
  while (const dirent* thread = readdir(threads))
    add(cpus_at_load, cpus_of(std::atoi(thread->d_name)));
  closedir(threads);
}

bool openmp_pins_threads() {
  for (const char* name : {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"})
    if (!environment(name).empty()) return true;
  return false;
}

// GCC's OpenMP pins the main thread as it is loaded, which may be before we are. Its places say
// which CPUs there were. LLVM's pins later, and would do so if it were asked this.
void add_openmp_places(cpu_set_t& cpus) {
  const auto openmp = SharedLibrary::if_loaded(library_name("gomp", "1"));
  const auto places = openmp.find<int (*)()>("omp_get_num_places");
  const auto size_of = openmp.find<int (*)(int)>("omp_get_place_num_procs");
  const auto list = openmp.find<void (*)(int, int*)>("omp_get_place_proc_ids");
  if (!places || !size_of || !list || openmp.find("__kmpc_fork_call")) return;
  for (int place = 0; place < places(); ++place) {
    std::vector<int> numbers(static_cast<size_t>(size_of(place)));
    list(place, numbers.data());
    for (const int number : numbers) CPU_SET(number, &cpus);
  }
}

// A program that has confined its main thread to several CPUs means that for all of its work.
cpu_set_t find_cpus() {
  cpu_set_t cpus = cpus_of(process_id());
  const bool is_openmps = openmp_pins_threads();
  if (is_openmps) add_openmp_places(cpus);
  if (is_openmps || CPU_COUNT(&cpus) == 1) add(cpus, cpus_at_load);
  return cpus;
}

const cpu_set_t& cpus_of_process() {
  static std::atomic<cpu_set_t*> cpus{nullptr};
  return fill_once(cpus, [] { return std::make_unique<cpu_set_t>(find_cpus()); });
}

}  // namespace

int cpu_count() {
  const int count = CPU_COUNT(&cpus_of_process());
  return count > 0 ? count : std::max(static_cast<int>(std::thread::hardware_concurrency()), 1);
}

Unpinned::Unpinned(int thread_id)
    : thread_id_(thread_id), before_(cpus_of(thread_id)), meanwhile_(before_) {
  const cpu_set_t& all = cpus_of_process();
  if (CPU_COUNT(&before_) >= CPU_COUNT(&all)) return;
  if (sched_setaffinity(thread_id, sizeof all, &all) == 0) meanwhile_ = cpus_of(thread_id);
}

// If the program has moved the thread in the meantime, its choice stands.
Unpinned::~Unpinned() {
  if (CPU_EQUAL(&before_, &meanwhile_)) return;
  const cpu_set_t now = cpus_of(thread_id_);
  if (CPU_EQUAL(&now, &meanwhile_)) sched_setaffinity(thread_id_, sizeof before_, &before_);
}

std::string cache_folder() {
  return format("/sys/devices/system/cpu/cpu{}/cache", std::max(sched_getcpu(), 0));
}

std::string cpu_model() { return first_word_of("/sys/devices/system/cpu/modalias"); }

std::string first_word_of(const std::string& path) {
  std::string word;
  std::ifstream(path) >> word;
  return word;
}

}  // namespace sinter::os
