#include "native/host.hpp"

#include "native/disk.hpp"
#include "native/key.hpp"
#include "native/process.hpp"
#include "os/cpus.hpp"
#include "support/tuning.hpp"

namespace sinter::native {
namespace {

struct HostCaches {
  Caches caches = caches_in(os::cache_folder());
};

struct HostKind {
  uint64_t hash = checksum(
      as_bytes(format("{} {} {}", host_caches().own, host_caches().shared, os::cpu_model())));
};

}  // namespace

Caches caches_in(const std::string& folder) {
  Caches caches{tuning::kUsualOwnCacheBytes, tuning::kUsualSharedCacheBytes};
  for (int index = 0;; ++index) {
    const auto field = [&](const char* name) {
      return os::first_word_of(format("{}/index{}/{}", folder, index, name));
    };
    const std::string level = field("level");
    if (level.empty()) return caches;
    const auto size =
        static_cast<int64_t>(level == "1" ? 0 : parse_size(field("size")).value_or(0));
    if (size <= 0) continue;
    if (level == "2") caches.own = size;
    caches.shared = size;
  }
}

const Caches& host_caches() { return the<HostCaches>().caches; }

uint64_t host_kind() { return the<HostKind>().hash; }

}  // namespace sinter::native
