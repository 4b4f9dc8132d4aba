#include "native/choices.hpp"

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <map>

#include "native/build_id.hpp"
#include "native/disk.hpp"
#include "native/host.hpp"
#include "native/process.hpp"
#include "support/log.hpp"

namespace sinter::native {
namespace {

constexpr size_t kMaxUnsaved = 4096;

struct Unsaved {
  std::map<Launches, ChoiceNote> notes;
};

// A choice holds for one kind of machine, and for the code that it was tried on.
std::string name_of(const Launches& launches) {
  const uint64_t kind =
      checksum(as_bytes(format("{} {} {}", host_kind(), isa_name(active_isa()), kBuildId)));
  return format("{}.{}-{}-{}-{}.{}{}", to_hex(launches.kernel), launches.size, launches.threads,
                int{launches.in_place}, launches.start, kind, DiskCache::kChoiceSuffix);
}

std::optional<Launches> launches_named(const std::string& name) {
  Launches launches;
  int in_place = 0;
  std::sscanf(name.c_str(), "%16" SCNx64 "%16" SCNx64 ".%3" SCNu8 "-%5" SCNu16 "-%1d-%5" SCNu16,
              &launches.kernel.high, &launches.kernel.low, &launches.size, &launches.threads,
              &in_place, &launches.start);
  launches.in_place = in_place != 0;
  return name_of(launches) == name ? std::optional(launches) : std::nullopt;
}

std::optional<ChoiceNote> load(const Launches& launches) {
  try {
    const std::optional<DiskCache> disk = DiskCache::open();
    return disk ? disk->load_choice(name_of(launches)) : std::nullopt;
  } catch (const Error& error) {
    log_event("kernel {}: its saved choice is not used: {}", launches.kernel, error.what());
    return std::nullopt;
  }
}

// Saving a file may mean measuring the whole cache, which no launch should wait for.
void save_at_exit() {
  try {
    const Unsaved unsaved = [] {
      Unsaved& shared = the<Unsaved>();
      const Lock lock = lock_state();
      return shared;
    }();
    if (const std::optional<DiskCache> disk = DiskCache::create())
      for (const auto& [launches, note] : unsaved.notes)
        disk->store_choice(name_of(launches), note);
  } catch (const std::exception& error) {
    log_event("at exit: {}", error.what());
  }
}

}  // namespace

std::optional<ChoiceNote> recall_choice(const Launches& launches) {
  const auto& notes = the<Unsaved>().notes;
  Lock lock = lock_state();
  if (const auto found = notes.find(launches); found != notes.end()) return found->second;
  lock.unlock();
  return load(launches);
}

void remember_choice(const Launches& launches, ChoiceNote note) {
  auto& notes = the<Unsaved>().notes;
  Lock lock = lock_state();
  const bool is_first = notes.empty();
  if (notes.size() < kMaxUnsaved || notes.contains(launches)) notes[launches] = note;
  lock.unlock();
  if (is_first) std::atexit(save_at_exit);
}

std::vector<std::pair<Launches, ChoiceNote>> saved_choices() {
  std::vector<std::pair<Launches, ChoiceNote>> found;
  const std::optional<DiskCache> disk = DiskCache::open();
  for (const DiskCache::Item& item : disk ? disk->list() : std::vector<DiskCache::Item>()) {
    const std::optional<Launches> launches = launches_named(item.name);
    if (const std::optional<ChoiceNote> note = launches ? load(*launches) : std::nullopt)
      found.emplace_back(*launches, *note);
  }
  return found;
}

}  // namespace sinter::native
