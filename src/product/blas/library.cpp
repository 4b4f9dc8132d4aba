#include "product/blas/library.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "os/link_namespace.hpp"
#include "os/process.hpp"
#include "product/blas/workspace.hpp"
#include "support/check.hpp"
#include "support/text.hpp"

namespace sinter::blas {
namespace {

constexpr const char* kVariable = "SINTER_BLAS";
constexpr const char* kOpenBlasConfiguration = "openblas_get_config";
constexpr int kAnyCallers = 1024;

// BLAS and LAPACK, which may be one library or several.
struct Parts {
  std::vector<os::SharedLibrary> libraries;

  template <class Pointer = void*>
  Pointer find(const std::string& symbol) const {
    for (const os::SharedLibrary& library : libraries)
      if (const auto found = library.find<Pointer>(symbol)) return found;
    return nullptr;
  }

  template <class Function>
  void need(Function& function, const char* name) const {
    function = find<Function>(name);
    SINTER_CHECK(function, Error, "{} lacks {}", paths(), name);
  }

  std::string paths() const {
    std::string text;
    for (const os::SharedLibrary& library : libraries)
      text += (text.empty() ? "" : " and ") + library.path();
    return text;
  }
};

// A program that has loaded a library has chosen its file, maybe in a folder that only it knows.
std::string file_for(const std::string& name) {
  auto programs = os::SharedLibrary::if_loaded(name);
  std::string file = programs ? programs.path() : os::on_programs_path(name);
  programs.close();
  return file;
}

std::vector<std::string> files_to_load() {
  std::vector<std::string> files = split_at(os::environment(kVariable), ':');
  std::erase(files, "");
  if (files.empty()) files.push_back(os::library_name("openblas", "0"));
  for (std::string& file : files) file = file_for(file);
  return files;
}

template <int kAnswer>
int always() {
  return kAnswer;
}

std::vector<os::StandIn> stand_ins() {
  return {{"mmap", Workspace::mmap},
          {"malloc", Workspace::malloc},
          {"free", Workspace::free},
          // OpenMP's runtime is never started, since LLVM's ends a process that has two.
          {"omp_get_max_threads", always<1>},
          {"omp_get_num_places", always<0>},
          {"omp_in_parallel", always<0>}};
}

// One thread, and otherwise the user's settings for OpenBLAS. The rest is hidden, or with
// OMP_PROC_BIND the copy's OpenMP would pin this thread.
std::vector<std::string> environment_of_copy() {
  // Of two entries with one name, getenv takes the first.
  std::vector<std::string> entries{"OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1"};
  for (const std::string& entry : os::whole_environment())
    if (entry.starts_with("OPENBLAS_")) entries.push_back(entry);
  return entries;
}

Parts private_copy_of(const std::string& openblas) {
  const os::LinkNamespace libraries(stand_ins(), environment_of_copy());
  Workspace::fall_back_on(libraries.c_library());
  return {{libraries.open(openblas)}};
}

Parts open_parts(const std::vector<std::string>& files) {
  const std::string& first = files.front();
  if (files.size() == 1 && first.find("libopenblas", first.rfind('/') + 1) != std::string::npos)
    return private_copy_of(first);
  Parts shared;
  for (const std::string& file : files) {
    const os::SharedLibrary& library = shared.libraries.emplace_back(file);
    SINTER_CHECK(library, Error, "{}", library.problem());
  }
  // Distributions also install OpenBLAS under the plain names of BLAS and LAPACK.
  const void* const in_openblas = shared.find(kOpenBlasConfiguration);
  if (!in_openblas) return shared;
  const std::string openblas = os::file_holding(in_openblas);
  for (os::SharedLibrary& library : shared.libraries) library.close();
  return private_copy_of(openblas);
}

// Given the two halves 1 and -1, a library with 32-bit integers reads 1, and any other a negative
// number.
bool has_narrow_integers(const Parts& parts) {
  using Dot = double (*)(const int*, const double*, const int*, const double*, const int*);
  const auto dot = parts.find<Dot>("ddot_");
  const int count[] = {1, -1}, step[] = {1, 0};
  const double one = 1;
  return !dot || dot(count, &one, step, &one, step) == 1;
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
bool find_lapack(Library& library, const Parts& parts) {
  constexpr const char* kNames[kRoutines][2] = {
      {"getrf", "getrf"}, {"getrs", "getrs"}, {"getri", "getri"}, {"potrf", "potrf"},
      {"trsm", "trsm"},   {"geqrf", "geqrf"}, {"orgqr", "ungqr"}, {"syevd", "heevd"},
      {"geev", "geev"},   {"gesdd", "gesdd"}};
  for (int routine = 0; routine < kRoutines; ++routine)
    for (int dtype = 0; dtype < 4; ++dtype) {
      const std::string name = "sdcz"[dtype] + std::string(kNames[routine][dtype / 2]) + '_';
      if (!(library.routines[routine][dtype] = parts.find(name))) return false;
    }
  return true;
}

}  // namespace

bool is_named() {
  const std::string value = os::environment(kVariable);
  return !value.empty() && value != "off";
}

Library load_library() {
  SINTER_CHECK(SINTER_WITH_BLAS, Error, "sinter was built with SINTER_WITH_BLAS=OFF");
  SINTER_CHECK(os::environment(kVariable) != "off", Error, "SINTER_BLAS is off");
  const Parts parts = open_parts(files_to_load());
  Library library{.max_callers = kAnyCallers, .description = parts.paths()};
  parts.need(library.sgemm, "cblas_sgemm");
  parts.need(library.dgemm, "cblas_dgemm");
  if (const auto configuration = parts.find<const char* (*)()>(kOpenBlasConfiguration)) {
    library.max_callers = max_callers(configuration());
    library.description += format(" ({})", configuration());
  }
  library.set_own_threads = parts.find<int (*)(int)>("MKL_Set_Num_Threads_Local");
  SINTER_CHECK(has_narrow_integers(parts), Error,
               "{} has 64-bit integers (ILP64); name a build with 32-bit ones", parts.paths());
  library.has_lapack = find_lapack(library, parts);
  if (!library.has_lapack) library.description += ", without LAPACK";
  return library;
}

}  // namespace sinter::blas
