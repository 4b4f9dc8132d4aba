#include "io/output.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <tuple>

#include "io/errors.hpp"

namespace sinter::io {
namespace {

constexpr mode_t kNewFileMode = 0666;
constexpr int kMostLinks = 40;

// With its final slash.
std::string folder_of(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

// Unlike realpath, this also follows a link to a file that does not exist yet.
std::string follow_links(std::string path) {
  char link[PATH_MAX];
  for (int i = 0; i < kMostLinks; ++i) {
    const ssize_t length = readlink(path.c_str(), link, sizeof link);
    if (length <= 0) break;
    path = (link[0] == '/' ? "" : folder_of(path)) + std::string(link, static_cast<size_t>(length));
  }
  return path;
}

bool names_regular_file(const std::string& path, const struct stat& file) {
  struct stat named;
  return S_ISREG(file.st_mode) && stat(path.c_str(), &named) == 0 && named.st_dev == file.st_dev &&
         named.st_ino == file.st_ino;
}

// A write at the limit would end the process with SIGXFSZ. One that crosses it is only cut short.
bool is_at_size_limit(int file) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return false;
  return std::cmp_greater_equal(lseek(file, 0, SEEK_CUR), limit.rlim_cur);
}

// Calls `create` with names beside `target` until one is free, and returns that.
template <class Create>
std::string claim_name(const std::string& target, Create create) {
  static std::atomic<uint64_t> count;
  for (;;) {
    std::string name = sinter::format("{}.sinter-{}-{}.tmp", folder_of(target), getpid(), count++);
    if (create(name.c_str())) return name;
    if (errno != EEXIST) fail_with_errno("create a file in its folder");
  }
}

}  // namespace

Output::Output(const Path& path) : target_(follow_links(path.string())) {
  SINTER_CHECK(!target_.empty(), IoError, "the path is empty");
  struct stat old;
  if (stat(path.string().c_str(), &old) != 0) {
    if (errno != ENOENT) fail_with_errno("open it");
    open_temporary();
  } else if (names_regular_file(target_, old)) {
    // A rename would succeed even so.
    if (faccessat(AT_FDCWD, target_.c_str(), W_OK, AT_EACCESS) != 0) fail_with_errno("write it");
    open_temporary();
    // Not every user or file system can do these, and the contents matter more.
    std::ignore = fchown(file_.get(), old.st_uid, old.st_gid);
    std::ignore = fchmod(file_.get(), old.st_mode & ACCESSPERMS);
  } else {
    target_.clear();
    file_ = Descriptor(open(path.string().c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC));
    if (!file_) fail_with_errno("open it");
  }
}

Output::~Output() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void Output::open_temporary() {
  // A file with no name leaves nothing behind if the process is killed. Naming it needs /proc.
  constexpr int kFlags = O_WRONLY | O_CLOEXEC;
  if (access("/proc/self/fd", X_OK) == 0)
    file_ = Descriptor(open(folder_of(target_).c_str(), kFlags | O_TMPFILE, kNewFileMode));
  if (file_) return;
  temporary_ = claim_name(target_, [&](const char* name) {
    file_ = Descriptor(open(name, kFlags | O_CREAT | O_EXCL, kNewFileMode));
    return static_cast<bool>(file_);
  });
}

void Output::write(std::string_view bytes) {
  while (!bytes.empty()) {
    SINTER_CHECK(!is_at_size_limit(file_.get()), IoError,
                 "cannot write it: it is larger than `ulimit -f` allows");
    const ssize_t count = ::write(file_.get(), bytes.data(), bytes.size());
    if (count >= 0)
      bytes.remove_prefix(static_cast<size_t>(count));
    else if (errno != EINTR)
      fail_with_errno("write it");
  }
}

uint64_t Output::seek(int64_t offset, int whence) {
  const off_t position = lseek(file_.get(), offset, whence);
  if (position < 0) fail_with_errno("seek in it");
  return static_cast<uint64_t>(position);
}

void Output::commit() {
  if (target_.empty()) return;
  // A full disk may show only now, and after a power cut the name must not lead to missing data.
  if (fsync(file_.get()) != 0 && errno != EINVAL) fail_with_errno("write it");
  if (temporary_.empty()) {
    const std::string unnamed = sinter::format("/proc/self/fd/{}", file_.get());
    temporary_ = claim_name(target_, [&](const char* name) {
      return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
    });
  }
  if (close(file_.release()) != 0) fail_with_errno("write it");
  if (rename(temporary_.c_str(), target_.c_str()) != 0) fail_with_errno("replace it");
  temporary_.clear();
}

}  // namespace sinter::io
