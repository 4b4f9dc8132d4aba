// The CPUs that this process may use, and what the system tells of them.
#pragma once

#include <sched.h>

#include <string>

namespace sinter::os {

/// How many CPUs the process may run on. That a thread is pinned does not lower it.
int cpu_count();

/// While it lives, a pinned thread of this process may run on all of those CPUs. The threads that
/// it starts meanwhile stay free.
class Unpinned {
 public:
  explicit Unpinned(int thread_id);
  ~Unpinned();
  Unpinned(const Unpinned&) = delete;
  Unpinned& operator=(const Unpinned&) = delete;

 private:
  int thread_id_;
  cpu_set_t before_, meanwhile_;
};

/// The folder that describes the caches of the CPU which runs this thread.
std::string cache_folder();
/// Names the model of CPU, and its features.
std::string cpu_model();

/// Of one of the system's small files. Empty if there is no such file.
std::string first_word_of(const std::string& path);

}  // namespace sinter::os
