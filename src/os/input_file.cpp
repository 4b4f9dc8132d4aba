#include "os/input_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>

#include "os/replacement.hpp"
#include "support/check.hpp"

namespace sinter::os {

InputFile::InputFile(const std::string& path) : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  struct stat status;
  if (!file_ || fstat(file_.get(), &status) != 0) fail_with_errno("open it");
  SINTER_CHECK(!S_ISDIR(status.st_mode), IoError, "it is a directory");
  if (S_ISREG(status.st_mode)) size_ = status.st_size;
}

size_t InputFile::read_some(void* out, size_t size, uint64_t position) const {
  const ssize_t count =
      TEMP_FAILURE_RETRY(size_ ? pread(file_.get(), out, size, static_cast<off_t>(position))
                               : read(file_.get(), out, size));
  if (count < 0) fail_with_errno("read it");
  return static_cast<size_t>(count);
}

std::shared_ptr<char> InputFile::map() const {
  const size_t size = size_.value_or(0);
  // Without NORESERVE, a writable private mapping may be no larger than the machine's memory.
  void* start =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, file_.get(), 0);
  if (start == MAP_FAILED) fail_with_errno("map it");
  return {static_cast<char*>(start), [size](char* first) { munmap(first, size); }};
}

}  // namespace sinter::os
