// The few file operations that caches, recordings and bundles need. Failures throw IoError.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "os/descriptor.hpp"
#include "support/bytes.hpp"

namespace sinter::os {

/// An open file or directory.
class File {
 public:
  /// `flags` are open(2)'s, and `path` is relative to `folder` if that is given.
  File(const std::string& path, int flags, mode_t mode = 0666, const File* folder = nullptr);
  /// The same, but nothing if there is no such file: that is common, and a process's first
  /// exception costs more than a first call may.
  static std::optional<File> if_present(const std::string& path, int flags,
                                        const File* folder = nullptr);

  int descriptor() const { return descriptor_.get(); }
  const std::string& path() const { return path_; }
  struct stat status() const;
  /// Throws unless only this user, or root, can change the file.
  void check_private() const;

  /// Up to the end, which must come within 1 GiB.
  Bytes read() const;
  void write(ByteSpan bytes) const;
  /// Sets its time of change to now, if that is allowed.
  void touch() const;

  struct Entry {
    std::string name;
    uint64_t size;
    int64_t changed;  ///< in nanoseconds since 1970
  };
  /// Those files of a folder whose names are `wanted`. Links are not followed.
  std::vector<Entry> list(bool (*wanted)(std::string_view name)) const;
  /// From a folder. Returns false if it had no such file.
  bool remove(const std::string& name) const;

 private:
  File(int descriptor, const std::string& path, const File* folder);

  Descriptor descriptor_;
  std::string path_;
};

/// Replaces the file at `path` in one step.
void publish(const std::string& path, ByteSpan bytes, mode_t mode = 0666,
             const File* folder = nullptr);

}  // namespace sinter::os
