#include "product/blas/turn.hpp"

#include <condition_variable>
#include <optional>
#include <utility>

#include "native/process.hpp"
#include "os/fork.hpp"
#include "product/blas/workspace.hpp"
#include "support/check.hpp"
#include "support/log.hpp"

namespace sinter::blas {
namespace {

using native::Lock;

// Loading may be waiting for a lock of the forking thread's.
constexpr std::chrono::seconds kForkPatience{5};

enum class Stage { Untried, Loading, Loaded, Unusable };

struct State {
  std::mutex mutex;
  std::condition_variable changed;
  Stage stage = Stage::Untried;
  std::atomic<bool> available{false};  // it is loaded, and there is a workspace for a turn
  Library library{};
  std::string problem;  // why loading failed
  Workspace* free = nullptr;
  int turns = 0, forks_waiting = 0;
  // Turns go in order, or a thread that multiplies in a loop could keep a scarce one to itself.
  unsigned next_ticket = 0, now_serving = 0;

  bool is_idle() const { return stage != Stage::Loading; }

  void put_back(Workspace* workspace) { workspace->next_free = std::exchange(free, workspace); }

  // Whether a workspace is free, after adding one if that is needed and possible.
  bool find_workspace() {
    if (!free && turns < library.max_callers) free = Workspace::reserve();
    return free != nullptr;
  }
};

State& the_state() { return native::the<State>(); }

std::optional<Library> try_to_load(std::string& problem) {
  try {
    Library library = load_library();
    log_event("loaded {}", library.description);
    return library;
  } catch (const std::exception& error) {
    problem = error.what();
  }
  if (is_named())
    warn("SINTER_BLAS: {}; products run in sinter's own code, and there is no LAPACK", problem);
  else
    log_event("no BLAS: {}", problem);
  return std::nullopt;
}

// The OpenMP build takes a buffer as it is loaded, and keeps it from every call.
void load(State& state, Lock& lock) {
  Workspace* workspace = Workspace::reserve();
  if (!workspace) return;
  state.stage = Stage::Loading;
  lock.unlock();
  std::string problem;
  std::optional<Library> library = try_to_load(problem);
  lock.lock();
  if (!workspace->buffer_is_taken()) Workspace::release_newest();
  if (library)
    state.library = std::move(*library);
  else
    state.problem = std::move(problem);
  state.stage = library ? Stage::Loaded : Stage::Unusable;
  state.changed.notify_all();
}

void before_fork() {
  State& state = the_state();
  Lock lock(state.mutex);
  ++state.forks_waiting;
  state.changed.wait_for(lock, kForkPatience, [&] { return state.is_idle(); });
  lock.release();
}

void after_fork_in_parent() {
  State& state = the_state();
  --state.forks_waiting;
  state.mutex.unlock();
  state.changed.notify_all();
}

void after_fork_in_child() {
  State& state = the_state();
  if (!state.is_idle()) {
    state.stage = Stage::Unusable;
    state.available = false;
  }
  state.forks_waiting = 0;
  // The old one still counts the parent's waiting threads, and destroying it would wait for them.
  std::construct_at(&state.changed);
  state.mutex.unlock();
}

[[gnu::constructor(os::kForkBlas)]] void watch_forks() {
  the_state();  // now, since a fork handler cannot throw
  os::at_fork(before_fork, after_fork_in_parent, after_fork_in_child);
}

}  // namespace

bool available() {
  State& state = the_state();
  if (state.available) return true;
  Lock lock(state.mutex);
  state.changed.wait(lock, [&] { return !state.forks_waiting && state.stage != Stage::Loading; });
  if (state.stage == Stage::Untried) load(state, lock);
  if (state.stage == Stage::Loaded && state.find_workspace()) state.available = true;
  return state.available;
}

std::string describe() {
  State& state = the_state();
  if (available()) return state.library.description;
  const Lock lock(state.mutex);
  SINTER_CHECK(state.problem.empty(), Error, "{}", state.problem);
  fail<Error>("it needs about 250 MiB of address space to spare");
}

void need_lapack(const char* op) {
  SINTER_CHECK(available() && the_state().library.has_lapack, Error,
               "{}: needs LAPACK, which could not be loaded; install OpenBLAS (Debian: "
               "libopenblas0-pthread, conda-forge: libopenblas) or name a library in SINTER_BLAS, "
               "and see SINTER_LOG=1 for the reason",
               op);
}

int max_turns() { return the_state().library.max_callers; }

Turn::Turn() {
  State& state = the_state();
  Lock lock(state.mutex);
  const unsigned ticket = state.next_ticket++;
  state.changed.wait(lock, [&] { return state.now_serving == ticket && state.find_workspace(); });
  if (++state.now_serving != state.next_ticket) state.changed.notify_all();
  ++state.turns;
  workspace_ = std::exchange(state.free, state.free->next_free);
  Workspace::use(workspace_);
  lock.unlock();
  if (library().set_own_threads) programs_threads_ = library().set_own_threads(1);
}

Turn::~Turn() {
  if (library().set_own_threads) library().set_own_threads(programs_threads_);
  Workspace::use(nullptr);
  State& state = the_state();
  const Lock lock(state.mutex);
  state.put_back(workspace_);
  --state.turns;
  state.changed.notify_all();
}

const Library& Turn::library() const { return the_state().library; }

}  // namespace sinter::blas
