#include "native/recorder.hpp"

#include <set>

#include "kernel/serialize.hpp"
#include "native/file.hpp"
#include "native/formats.hpp"
#include "native/kernel.hpp"
#include "native/key.hpp"
#include "native/process.hpp"
#include "support/log.hpp"

namespace sinter::native {
namespace {

struct Destination {
  const std::string path = absolute_path(environment("SINTER_RECORD"));
  std::atomic<bool> failed{false};
};

// Starts with what earlier runs recorded, so that running again does not grow the file. It throws
// if the file is something else, which appending would spoil.
struct Recorded {
  Recorded() {
    const auto file = File::if_present(the<Destination>().path, O_RDONLY | O_NONBLOCK);
    if (!file || !S_ISREG(file->status().st_mode)) return;
    const Bytes bytes = file->read();
    for (const ByteSpan program : parse_recording(bytes).programs) keys.insert(key_of(program));
  }

  std::set<Key> keys;
};

bool is_new(const Key& key) {
  Recorded& recorded = the<Recorded>();
  const Lock lock = lock_state();
  return recorded.keys.insert(key).second;
}

}  // namespace

bool is_recording() { return !the<Destination>().path.empty(); }

// One write to a file opened for appending is not interleaved with other processes' writes.
void record(ByteSpan program) {
  Destination& destination = the<Destination>();
  if (!is_recording() || destination.failed) return;
  try {
    if (!is_new(key_of(program))) return;
    File(destination.path, O_WRONLY | O_CREAT | O_APPEND).write(frame(kRecordFormat, program));
    log_event("kernel {}: recorded in {}", key_of(program), destination.path);
  } catch (const Error& error) {
    if (!destination.failed.exchange(true))
      warn("SINTER_RECORD: nothing more is recorded in {}: {}", destination.path, error.what());
  }
}

void record(const kernel::Program& program) {
  if (is_recording()) record(kernel::serialize(program));
}

}  // namespace sinter::native
