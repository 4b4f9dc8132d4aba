#include "native/executable.hpp"

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <system_error>

#include "os/file.hpp"
#include "os/memory.hpp"
#include "os/process.hpp"
#include "support/log.hpp"

namespace sinter::native {
namespace {

// Each image counts as at least kLeastCharge, so that at most 16,384 of the 65,530 mappings that
// Linux allows a process are ours.
constexpr size_t kMaxCodeBytes = size_t{256} << 20, kLeastCharge = size_t{16} << 10;

std::atomic<size_t> charged{0};

size_t charge_for(size_t size) { return std::max(size, kLeastCharge); }

}  // namespace

Executable::Executable(const CodeView& code) : size_(code.image.size()), entry_(code.entry) {
  if ((charged += charge_for(size_)) > kMaxCodeBytes) {
    release();
    fail<LimitError>("the kernels in use hold all {} MiB of code memory", kMaxCodeBytes >> 20);
  }
  pages_ = static_cast<char*>(os::map_pages(size_));
  if (pages_) {
    std::memcpy(pages_, code.image.data(), size_);
    if (os::make_executable(pages_, size_)) return;
  }
  const int error = errno;
  release();
  fail<Error>("the system gives no executable memory ({})", std::generic_category().message(error));
}

Executable::~Executable() { release(); }

void Executable::release() {
  if (pages_) os::unmap(pages_, size_);
  charged -= charge_for(size_);
}

kernel::Entry Executable::entry() const { return reinterpret_cast<kernel::Entry>(pages_ + entry_); }

void Executable::tell_perf(const std::string& name) const {
  char range[40];
  std::snprintf(range, sizeof range, "%zx %zx", reinterpret_cast<size_t>(pages_), size_);
  try {
    const os::File map(format("/tmp/perf-{}.map", os::process_id()),
                       O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK, 0600);
    map.check_private();
    map.write(as_bytes(format("{} {}\n", range, name)));
  } catch (const IoError& error) {
    warn("SINTER_PERF_MAP: {}", error.what());
  }
}

void check_executable_memory() {
  const uint8_t byte = 0;
  const Executable probe({.image = {&byte, 1}});
}

}  // namespace sinter::native
