#include "graph/sync/section.hpp"

#include "os/fork.hpp"

namespace sinter::graph {
namespace {

[[gnu::constructor(os::kForkGraph)]] void watch_section_forks() {
  os::at_fork(Section::before_fork, Section::after_fork_in_parent, Section::after_fork_in_child);
}

}  // namespace

void Section::let_forks_pass(uint64_t doing) {
  do {
    mine_->doing.store(0);
    wait_until([] { return forks_waiting.load() == 0; });
    mine_->doing.store(doing);
  } while (forks_waiting.load() > 0);
}

// The forking thread is in a section itself only if a signal handler forks.
void Section::before_fork() {
  ++forks_waiting;
  if (!os::single_threaded()) Solitude::is_mine();  // which ends that of any other thread
  const Activity& own = os::PerThread<Activity>::mine();
  os::PerThread<Activity>::for_each([&](const Activity& other) {
    wait_until([&] { return &other == &own || other.doing.load() == 0; });
  });
}

void Section::after_fork_in_parent() { --forks_waiting; }

// A thread may have been caught between announcing a section and seeing that it has to wait.
void Section::after_fork_in_child() {
  os::PerThread<Activity>::for_each([](Activity& activity) { activity.doing.store(0); });
  forks_waiting.store(0);
}

void Flight::wait_for_readers(const Storage& storage) {
  os::PerThread<Activity>::for_each([bit = bit_of(&storage)](const Activity& other) {
    const uint64_t ended = other.ended.load();
    wait_until([&] { return !(other.doing.load() & bit) || other.ended.load() != ended; });
  });
}

}  // namespace sinter::graph
