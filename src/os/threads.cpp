#include "os/threads.hpp"

#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

#include "os/cpus.hpp"

namespace sinter::os {
namespace {

bool membarrier(int command) { return syscall(SYS_membarrier, command, 0, 0) == 0; }

void* call(void* work) {
  reinterpret_cast<void (*)()>(work)();
  return nullptr;
}

}  // namespace

int thread_id() { return static_cast<int>(syscall(SYS_gettid)); }

// A new thread inherits the signal mask and the CPUs of its creator.
bool start_background_thread(size_t stack_bytes, void (*work)()) {
  const Unpinned unpinned(thread_id());
  sigset_t all, callers;
  sigfillset(&all);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) sigdelset(&all, fault);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_sigmask(SIG_SETMASK, &all, &callers);
  pthread_t thread;
  const int refusal = pthread_create(&thread, &attributes, call, reinterpret_cast<void*>(work));
  pthread_sigmask(SIG_SETMASK, &callers, nullptr);
  pthread_attr_destroy(&attributes);
  return refusal == 0;
}

void name_this_thread(const char* name) { pthread_setname_np(pthread_self(), name); }

bool allow_barriers() { return membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED); }

bool barrier_on_all_threads() { return membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED); }

}  // namespace sinter::os
