#include "os/output.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <climits>
#include <tuple>

#include "os/paths.hpp"
#include "support/check.hpp"

namespace sinter::os {
namespace {

constexpr mode_t kNewFileMode = 0666;
constexpr int kMostLinks = 40;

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

}  // namespace

Output::Output(const Path& path) {
  const std::string target = follow_links(path.string());
  SINTER_CHECK(!target.empty(), IoError, "the path is empty");
  struct stat old;
  if (stat(path.string().c_str(), &old) != 0) {
    if (errno != ENOENT) fail_with_errno("open it");
    replacement_.emplace(target, kNewFileMode);
  } else if (names_regular_file(target, old)) {
    // A rename would succeed even so.
    if (faccessat(AT_FDCWD, target.c_str(), W_OK, AT_EACCESS) != 0) fail_with_errno("write it");
    replacement_.emplace(target, kNewFileMode);
    // Not every user or file system can do these, and the contents matter more.
    std::ignore = fchown(descriptor(), old.st_uid, old.st_gid);
    std::ignore = fchmod(descriptor(), old.st_mode & ACCESSPERMS);
  } else {
    direct_ = Descriptor(open(path.string().c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC));
    if (!direct_) fail_with_errno("open it");
  }
}

void Output::write(std::string_view bytes) { write_all(descriptor(), bytes); }

uint64_t Output::seek(int64_t offset, int whence) {
  const off_t position = lseek(descriptor(), offset, whence);
  if (position < 0) fail_with_errno("seek in it");
  return static_cast<uint64_t>(position);
}

void Output::commit() {
  if (!replacement_) return;
  // A full disk may show only now, and after a power cut the name must not lead to missing data.
  if (fsync(descriptor()) != 0 && errno != EINVAL) fail_with_errno("write it");
  replacement_->commit();
}

}  // namespace sinter::os
