#include "os/file.hpp"

#include <dirent.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <span>

#include "os/paths.hpp"
#include "os/replacement.hpp"

namespace sinter::os {
namespace {

constexpr size_t kMaxFileSize = size_t{1} << 30;

int descriptor_of(const File* folder) { return folder ? folder->descriptor() : AT_FDCWD; }

int open_in(const File* folder, const std::string& path, int flags, mode_t mode) {
  return TEMP_FAILURE_RETRY(openat(descriptor_of(folder), path.c_str(), flags | O_CLOEXEC, mode));
}

template <class Work>
void writing(const std::string& path, Work work) {
  try {
    work();
  } catch (const IoError& cause) {
    fail<IoError>("{}: {}", path, cause.what());
  }
}

}  // namespace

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

struct stat File::status() const {
  struct stat status{};
  if (fstat(descriptor(), &status) != 0) fail_on("examine", path_);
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
    const ssize_t got = TEMP_FAILURE_RETRY(::read(descriptor(), &bytes[size], bytes.size() - size));
    if (got < 0) fail_on("read", path_);
    if (got == 0) break;
    size += got;
  }
  bytes.resize(size);
  return bytes;
}

void File::write(ByteSpan bytes) const {
  writing(path_, [&] { write_all(descriptor(), as_text(bytes)); });
}

void File::touch() const { futimens(descriptor(), nullptr); }

std::vector<File::Entry> File::list(bool (*wanted)(std::string_view name)) const {
  dirent** names = nullptr;
  const int count = scandirat(descriptor(), ".", &names, nullptr, nullptr);
  if (count < 0) fail_on("list", path_);
  std::vector<Entry> entries;
  for (dirent* name : std::span(names, count)) {
    struct stat status{};
    if (wanted(name->d_name) &&
        fstatat(descriptor(), name->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
      entries.push_back({name->d_name, static_cast<uint64_t>(status.st_size),
                         status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec});
    std::free(name);
  }
  std::free(names);
  return entries;
}

bool File::remove(const std::string& name) const {
  if (unlinkat(descriptor(), name.c_str(), 0) == 0) return true;
  if (errno != ENOENT) fail_on("remove", path_ + "/" + name);
  return false;
}

// There is no fsync: after a power cut, the checksum tells a file that never reached the disk.
void publish(const std::string& path, ByteSpan bytes, mode_t mode, const File* folder) {
  writing(folder ? folder->path() + "/" + path : path, [&] {
    Replacement file(path, mode, descriptor_of(folder));
    write_all(file.descriptor(), as_text(bytes));
    file.commit();
  });
}

}  // namespace sinter::os
