#include "os/process.hpp"

#include <unistd.h>

#include <cstdlib>

#include "os/paths.hpp"

namespace sinter::os {

int process_id() { return getpid(); }

std::string environment(const char* name) {
  const char* value = secure_getenv(name);
  return value ? value : "";
}

std::vector<std::string> whole_environment() {
  std::vector<std::string> entries;
  for (char** entry = environ; entry && *entry; ++entry) entries.emplace_back(*entry);
  return entries;
}

std::string program_file() { return real_path("/proc/self/exe"); }

}  // namespace sinter::os
