#include "os/replacement.hpp"

#include <sys/resource.h>
#include <sys/stat.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "os/paths.hpp"
#include "support/check.hpp"

namespace sinter::os {
namespace {

// Passing the limit would end the process with SIGXFSZ, or leave half a record.
bool would_pass_size_limit(int file, size_t added) {
  rlimit limit{};
  struct stat status{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY ||
      fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
    return false;
  const off_t start = fcntl(file, F_GETFL) & O_APPEND ? status.st_size : lseek(file, 0, SEEK_CUR);
  return static_cast<rlim_t>(start) + added > limit.rlim_cur;
}

}  // namespace

void fail_with_errno(std::string_view action) {
  const int code = errno;
  fail<IoError>("cannot {}: {}", action, std::generic_category().message(code));
}

void write_all(int file, std::string_view bytes) {
  SINTER_CHECK(!would_pass_size_limit(file, bytes.size()), IoError,
               "cannot write it: it is larger than `ulimit -f` allows");
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(file, bytes.data(), bytes.size()));
    if (count < 0) fail_with_errno("write it");
    bytes.remove_prefix(static_cast<size_t>(count));
  }
}

// Calls `create` with names beside the target until one is free. Processes in different containers
// may share a folder and a process id.
template <class Create>
void Replacement::claim_name(Create create) {
  static std::atomic<uint64_t> count;
  for (;;) {
    std::string name =
        format("{}{}{}-{}{}", folder_of(target_), kPrefix, getpid(), count++, kSuffix);
    if (create(name.c_str())) return name_.swap(name);
    if (errno != EEXIST) fail_with_errno("create a file in its folder");
  }
}

Replacement::Replacement(std::string target, mode_t mode, int folder)
    : target_(std::move(target)), folder_(folder) {
  const auto create = [&](const char* name, int flags) {
    file_ = Descriptor(openat(folder_, name, O_WRONLY | O_CLOEXEC | flags, mode));
    return static_cast<bool>(file_);
  };
  // A file with no name leaves nothing behind if the process is killed. Naming it needs /proc.
  if (access("/proc/self/fd", X_OK) == 0 && create(folder_of(target_).c_str(), O_TMPFILE)) return;
  claim_name([&](const char* name) { return create(name, O_CREAT | O_EXCL); });
}

Replacement::~Replacement() {
  if (!name_.empty()) unlinkat(folder_, name_.c_str(), 0);
}

void Replacement::commit() {
  if (name_.empty()) {
    const std::string unnamed = format("/proc/self/fd/{}", file_.get());
    claim_name([&](const char* name) {
      return linkat(AT_FDCWD, unnamed.c_str(), folder_, name, AT_SYMLINK_FOLLOW) == 0;
    });
  }
  if (close(file_.release()) != 0) fail_with_errno("write it");
  if (renameat(folder_, name_.c_str(), folder_, target_.c_str()) != 0)
    fail_with_errno("replace it");
  name_.clear();
}

}  // namespace sinter::os
