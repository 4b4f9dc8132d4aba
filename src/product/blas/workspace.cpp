#include "product/blas/workspace.hpp"

#include <new>
#include <utility>

#include "os/memory.hpp"

namespace sinter::blas {
namespace {

// Enough for the library's own code, and later for the stacks of threads that are starting.
constexpr size_t kBytesToSpare = size_t{64} << 20;

std::atomic<Workspace*> newest{nullptr};
[[gnu::tls_model("initial-exec")]] thread_local Workspace* in_use = nullptr;

decltype(&Workspace::mmap) hidden_mmap;
decltype(&Workspace::malloc) hidden_malloc;
decltype(&Workspace::free) hidden_free;

}  // namespace

Workspace* Workspace::reserve() {
  if (!os::has_headroom(sizeof(Workspace) + kBytesToSpare)) return nullptr;
  void* room = os::map_pages(sizeof(Workspace));
  if (!room) return nullptr;
  return newest = new (room) Workspace(newest);
}

void Workspace::release_newest() {
  os::unmap(newest.exchange(newest.load()->older_), sizeof(Workspace));
}

void Workspace::use(Workspace* workspace) { in_use = workspace; }

void Workspace::fall_back_on(const os::SharedLibrary& c_library) {
  hidden_mmap = c_library.find<decltype(hidden_mmap)>("mmap");
  hidden_malloc = c_library.find<decltype(hidden_malloc)>("malloc");
  hidden_free = c_library.find<decltype(hidden_free)>("free");
}

// OpenBLAS asks when all its buffers are in use. That can happen in any call, so any workspace's
// buffer serves; with a workspace for each call, one is left.
void* Workspace::mmap(void* address, size_t bytes, int protection, int flags, int file,
                      long offset) {
  if (!address && file < 0 && bytes <= kBufferBytes)
    for (Workspace* each = newest; each; each = each->older_)
      if (!each->buffer_is_taken_.exchange(true)) return each->buffer_;
  return hidden_mmap(address, bytes, protection, flags, file, offset);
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
