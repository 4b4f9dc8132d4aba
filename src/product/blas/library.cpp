#include "product/blas/library.hpp"

#include <link.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "native/process.hpp"
#include "product/blas/link_namespace.hpp"
#include "product/blas/workspace.hpp"
#include "support/check.hpp"
#include "support/log.hpp"

namespace sinter::blas {
namespace {

constexpr const char* kName = "libopenblas.so.0";

template <int kAnswer>
int always() {
  return kAnswer;
}

std::vector<StandIn> stand_ins() {
  return {{"mmap", Workspace::mmap},
          {"malloc", Workspace::malloc},
          {"free", Workspace::free},
          // OpenMP's runtime is never started, since LLVM's ends a process that has two.
          {"omp_get_max_threads", always<1>},
          {"omp_get_num_places", always<0>},
          {"omp_in_parallel", always<0>},
          // Two C libraries would hand out the same keys, for the same slots of each thread.
          {"pthread_key_create", pthread_key_create},
          {"pthread_key_delete", pthread_key_delete},
          {"pthread_getspecific", pthread_getspecific},
          {"pthread_setspecific", pthread_setspecific}};
}

// What the copy sees of the environment: one thread, and otherwise the user's settings for
// OpenBLAS. The rest is hidden, or with OMP_PROC_BIND the copy's OpenMP would pin this thread.
class Environment {
 public:
  Environment() {
    for (char** entry = environ; entry && *entry; ++entry)
      if (std::string_view(*entry).starts_with("OPENBLAS_")) entries_.emplace_back(*entry);
    for (std::string& entry : entries_) list_.push_back(entry.data());
    list_.push_back(nullptr);
  }

  void give_to(void* c_library) {
    *static_cast<char***>(dlsym(c_library, "environ")) = list_.data();
  }

 private:
  // Of two entries with one name, getenv takes the first.
  std::vector<std::string> entries_{"OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1"};
  std::vector<char*> list_;
};

std::string file_of(void* handle) {
  const link_map* library = nullptr;
  dlinfo(handle, RTLD_DI_LINKMAP, &library);
  return library->l_name;
}

// A program that has loaded OpenBLAS has chosen which one, maybe from a folder that only it knows.
std::string file_to_load() {
  void* programs = dlopen(kName, RTLD_LAZY | RTLD_NOLOAD);
  if (!programs) return kName;
  std::string file = file_of(programs);
  dlclose(programs);
  return file;
}

template <class Function>
void find(Function& function, void* handle, const std::string& name) {
  function = reinterpret_cast<Function>(dlsym(handle, name.c_str()));
  SINTER_CHECK(function, Error, "{} lacks {}", file_of(handle), name);
}

// A threaded build has a table of buffers that suits the threads it names. A serial build names
// none, and has no lock on its table.
int max_callers(const std::string& configuration) {
  constexpr std::string_view kKey = "MAX_THREADS=";
  const size_t place = configuration.find(kKey);
  if (place == std::string::npos) return 1;
  return std::max(std::atoi(&configuration[place + kKey.size()]), 1);
}

// Returns whether it has them all. OpenBLAS can be built without.
bool find_lapack(Library& library, void* handle) {
  constexpr const char* kNames[kRoutines][2] = {
      {"getrf", "getrf"}, {"getrs", "getrs"}, {"getri", "getri"}, {"potrf", "potrf"},
      {"trsm", "trsm"},   {"geqrf", "geqrf"}, {"orgqr", "ungqr"}, {"syevd", "heevd"},
      {"geev", "geev"},   {"gesdd", "gesdd"}};
  for (int routine = 0; routine < kRoutines; ++routine)
    for (int dtype = 0; dtype < 4; ++dtype) {
      const std::string name = "sdcz"[dtype] + std::string(kNames[routine][dtype / 2]) + '_';
      if (!(library.routines[routine][dtype] = dlsym(handle, name.c_str()))) return false;
    }
  return true;
}

}  // namespace

Library load_library() {
  SINTER_CHECK(SINTER_WITH_BLAS, Error, "sinter was built with SINTER_WITH_BLAS=OFF");
  const LinkNamespace libraries(stand_ins());
  void* c_library = libraries.open("libc.so.6");
  Workspace::fall_back_on(c_library);
  native::the<Environment>().give_to(c_library);

  void* handle = libraries.open(file_to_load());
  const char* (*configuration)() = nullptr;
  find(configuration, handle, "openblas_get_config");
  Library library{nullptr, nullptr, max_callers(configuration())};
  find(library.sgemm, handle, "cblas_sgemm");
  find(library.dgemm, handle, "cblas_dgemm");
  library.has_lapack = find_lapack(library, handle);
  log_event("loaded {}: {}{}", file_of(handle), configuration(),
            library.has_lapack ? "" : ", without LAPACK");
  return library;
}

}  // namespace sinter::blas
