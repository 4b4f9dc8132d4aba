// A problem's outline is its structure, the order of each layout's strides, and which of its sizes
// are 1. A problem is recorded if its outline is new, or needs a kernel that it has not needed
// before. There are only so many of those, however many sizes a program goes through.
#include "fuse/recording.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "fuse/plan_kernels.hpp"
#include "native/bundles.hpp"
#include "native/formats.hpp"
#include "native/key.hpp"
#include "native/process.hpp"
#include "os/file.hpp"
#include "os/paths.hpp"
#include "os/process.hpp"
#include "problem/serialize.hpp"
#include "problem/verify.hpp"
#include "support/log.hpp"

namespace sinter::fuse {
namespace {

using native::Key;
using native::key_of;
using native::the;
using os::File;

// An outline, and one of its kernels or else nothing.
using Need = std::pair<Key, Key>;

// 0 for a size of 1; else 1 and the number of dimensions that lie inside this one.
uint64_t place_of(const Layout& layout, size_t dim) {
  if (layout.sizes[dim] == 1) return 0;
  uint64_t place = 1;
  for (size_t other = 0; other < layout.rank(); ++other)
    place +=
        layout.sizes[other] > 1 && std::abs(layout.strides[other]) < std::abs(layout.strides[dim]);
  return place;
}

std::set<Need> needs_of(const problem::Problem& problem, ByteSpan serialized, const Plan& plan) {
  ByteWriter outline;
  outline.raw(problem::structure_of(serialized));
  for (const Layout* layout : layouts_of(problem))
    for (size_t dim = 0; dim < layout->rank(); ++dim) outline.varint(place_of(*layout, dim));
  const Key key = key_of(outline.bytes);
  std::set<Need> needs = {{key, {}}};
  for (const auto& kernel : kernels_of(plan)) needs.emplace(key, kernel->key());
  return needs;
}

struct Destination {
  const std::string path = os::absolute_path(os::environment("SINTER_RECORD"));
  std::atomic<bool> failed{false};
};

// Starts with what earlier runs recorded, so that running again does not grow the file. It throws
// if the file is something else, which appending would spoil.
struct Recorded {
  Recorded() {
    const auto file = File::if_present(the<Destination>().path, O_RDONLY | O_NONBLOCK);
    if (!file || !S_ISREG(file->status().st_mode)) return;
    const Bytes bytes = file->read();
    for (const ByteSpan serialized : native::parse_recording(bytes).problems) {
      const problem::Owned owned = problem::deserialize(serialized);
      needs.merge(needs_of(owned.problem, serialized, make_plan(owned.problem)));
    }
  }

  std::set<Need> needs;
};

// Returns whether any was new.
bool add(std::set<Need> needs) {
  Recorded& recorded = the<Recorded>();
  const native::Lock lock = native::lock_state();
  const size_t before = recorded.needs.size();
  recorded.needs.merge(needs);
  return recorded.needs.size() > before;
}

}  // namespace

bool is_recording() { return !the<Destination>().path.empty() && !the<Destination>().failed; }

bool works_with_bundles() {
  native::load_environment_bundle();
  return native::bundle_count() > 0 || is_recording();
}

// One write to a file opened for appending is not interleaved with other processes' writes.
void record(const problem::Problem& problem, const Plan& plan) {
  if (!is_recording()) return;
  Destination& destination = the<Destination>();
  try {
    const Bytes serialized = serialize(problem);
    if (!add(needs_of(problem, serialized, plan))) return;
    verify(problem);  // One that could not be read again would make the whole file useless.
    File(destination.path, O_WRONLY | O_CREAT | O_APPEND)
        .write(frame(native::kRecordFormat, serialized));
    for (const auto& kernel : kernels_of(plan))
      log_event("kernel {}: recorded in {}", kernel->name(), destination.path);
  } catch (const Error& error) {
    if (!destination.failed.exchange(true))
      warn("SINTER_RECORD: nothing more is recorded in {}: {}", destination.path, error.what());
  }
}

}  // namespace sinter::fuse
