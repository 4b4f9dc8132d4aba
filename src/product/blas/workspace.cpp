#include "product/blas/workspace.hpp"

#include <dlfcn.h>
#include <sys/mman.h>

#include <new>
#include <utility>

#include "support/headroom.hpp"

namespace sinter::blas {
namespace {

// Enough for the library's own code, and later for the stacks of threads that are starting.
constexpr size_t kBytesToSpare = size_t{64} << 20;

std::atomic<Workspace*> newest{nullptr};
[[gnu::tls_model("initial-exec")]] thread_local Workspace* in_use = nullptr;

void* (*hidden_malloc)(size_t);
void (*hidden_free)(void*);

}  // namespace

Workspace* Workspace::reserve() {
  if (!has_headroom(sizeof(Workspace) + kBytesToSpare)) return nullptr;
  void* room = ::mmap(nullptr, sizeof(Workspace), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) return nullptr;
  return newest = new (room) Workspace(newest);
}

void Workspace::release_newest() {
  munmap(newest.exchange(newest.load()->older_), sizeof(Workspace));
}

void Workspace::use(Workspace* workspace) { in_use = workspace; }

void Workspace::fall_back_on(void* c_library) {
  hidden_malloc = reinterpret_cast<decltype(hidden_malloc)>(dlsym(c_library, "malloc"));
  hidden_free = reinterpret_cast<decltype(hidden_free)>(dlsym(c_library, "free"));
}

// OpenBLAS asks when all its buffers are in use. That can happen in any call, so any workspace's
// buffer serves; with a workspace for each call, one is left.
void* Workspace::mmap(void* address, size_t bytes, int protection, int flags, int file,
                      off_t offset) {
  if (!address && file < 0 && bytes <= kBufferBytes)
    for (Workspace* each = newest; each; each = each->older_)
      if (!each->buffer_is_taken_.exchange(true)) return each->buffer_;
  return ::mmap(address, bytes, protection, flags, file, offset);
}

void* Workspace::malloc(size_t bytes) {
  if (in_use && bytes <= kScratchBytes && !std::exchange(in_use->scratch_is_taken_, true))
    return in_use->scratch_;
  return hidden_malloc(bytes);
}

void Workspace::free(void* memory) {
  if (!in_use || memory != in_use->scratch_) return hidden_free(memory);
  in_use->scratch_is_taken_ = false;
}

}  // namespace sinter::blas
