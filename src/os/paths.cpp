#include "os/paths.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <system_error>

#include "support/check.hpp"

namespace sinter::os {

std::string folder_of(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

std::string absolute_path(const std::string& path) {
  char folder[PATH_MAX];
  if (path.empty() || path.starts_with('/') || !getcwd(folder, sizeof folder)) return path;
  return format("{}/{}", folder, path);
}

std::string real_path(const std::string& path) {
  char resolved[PATH_MAX];
  return realpath(path.c_str(), resolved) ? resolved : path;
}

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }
bool is_readable(const std::string& path) { return access(path.c_str(), R_OK) == 0; }
bool is_writable(const std::string& path) { return access(path.c_str(), W_OK) == 0; }

bool is_regular_or_missing(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) != 0 || S_ISREG(status.st_mode);
}

void make_private_folders(const std::string& path) {
  for (size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    const std::string folder = path.substr(0, end);
    if (!exists(folder) && mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST)
      fail_on("create", folder);
  }
}

void fail_on(const char* action, const std::string& path) {
  const int code = errno;
  fail<IoError>("cannot {} {}: {}", action, path, std::generic_category().message(code));
}

}  // namespace sinter::os
