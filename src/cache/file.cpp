#include "cache/file.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <climits>
#include <cstdio>
#include <system_error>

namespace sinter::cache {
namespace {

constexpr size_t kMaxFileSize = size_t{1} << 30;

int descriptor_of(const File* folder) { return folder ? folder->descriptor() : AT_FDCWD; }

int open_in(const File* folder, const std::string& path, int flags, mode_t mode) {
  return TEMP_FAILURE_RETRY(openat(descriptor_of(folder), path.c_str(), flags | O_CLOEXEC, mode));
}

// Processes in different containers may share a folder and a process id, but hardly a nanosecond.
std::string partial_name(const std::string& path) {
  static std::atomic<uint64_t> calls{0};
  return format("{}.{}-{}-{}{}", path, getpid(), ++calls,
                std::chrono::steady_clock::now().time_since_epoch().count(), kPartialSuffix);
}

// Writing past the limit would end the process with SIGXFSZ.
bool exceeds_size_limit(const struct stat& status, size_t added) {
  rlimit limit{};
  return S_ISREG(status.st_mode) && getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
         static_cast<rlim_t>(status.st_size) + added > limit.rlim_cur;
}

}  // namespace

void fail_on(const char* action, const std::string& path) {
  fail<IoError>("cannot {} {}: {}", action, path, std::generic_category().message(errno));
}

File::File(int descriptor, const std::string& path, const File* folder) : descriptor_(descriptor) {
  const int error = errno;
  path_ = folder ? folder->path_ + "/" + path : path;
  errno = error;
  if (descriptor < 0) fail_on("open", path_);
}

File::File(const std::string& path, int flags, mode_t mode, const File* folder)
    : File(open_in(folder, path, flags, mode), path, folder) {}

std::optional<File> File::if_present(const std::string& path, int flags, const File* folder) {
  const int descriptor = open_in(folder, path, flags, 0);
  if (descriptor < 0 && errno == ENOENT) return std::nullopt;
  return File(descriptor, path, folder);
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

struct stat File::status() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) fail_on("examine", path_);
  return status;
}

void File::check_private() const {
  const struct stat status = this->status();
  SINTER_CHECK(status.st_uid == geteuid() || status.st_uid == 0, IoError,
               "{} is not trusted, since it belongs to another user", path_);
  SINTER_CHECK(!(status.st_mode & (S_IWGRP | S_IWOTH)), IoError,
               "{} is not trusted, since others can write to it; use chmod go-w", path_);
}

Bytes File::read() const {
  Bytes bytes;
  size_t size = 0;
  // One byte more than the file has, so that the read which finds its end needs no new room.
  for (size_t room = status().st_size + 1;; room = std::max(room, size + size / 4 + 1)) {
    SINTER_CHECK(room <= kMaxFileSize, IoError, "cannot read {}: it is larger than 1 GiB", path_);
    if (size == bytes.size()) bytes.resize(room);
    const ssize_t got = TEMP_FAILURE_RETRY(::read(descriptor_, &bytes[size], bytes.size() - size));
    if (got < 0) fail_on("read", path_);
    if (got == 0) break;
    size += got;
  }
  bytes.resize(size);
  return bytes;
}

void File::write(ByteSpan bytes) const {
  if (exceeds_size_limit(status(), bytes.size())) {
    errno = EFBIG;
    fail_on("write", path_);
  }
  while (!bytes.empty()) {
    const ssize_t put = TEMP_FAILURE_RETRY(::write(descriptor_, bytes.data(), bytes.size()));
    if (put < 0) fail_on("write", path_);
    bytes = bytes.subspan(put);
  }
}

// There is no fsync: after a power cut, the checksum tells a file that never reached the disk.
void publish(const std::string& path, ByteSpan bytes, mode_t mode, const File* folder) {
  const std::string partial = partial_name(path);
  const int at = descriptor_of(folder);
  try {
    File(partial, O_WRONLY | O_CREAT | O_EXCL, mode, folder).write(bytes);
    if (renameat(at, partial.c_str(), at, path.c_str()) != 0) fail_on("replace", path);
  } catch (...) {
    unlinkat(at, partial.c_str(), 0);
    throw;
  }
}

std::string absolute_path(const std::string& path) {
  char folder[PATH_MAX];
  if (path.empty() || path.starts_with('/') || !getcwd(folder, sizeof folder)) return path;
  return format("{}/{}", folder, path);
}

}  // namespace sinter::cache
