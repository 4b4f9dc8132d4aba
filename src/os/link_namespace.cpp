#include "os/link_namespace.hpp"

#include <gnu/lib-names.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstring>
#include <span>

#include "os/paths.hpp"
#include "support/check.hpp"

// The ELF header of the file that holds this code. The linker defines it.
extern "C" [[gnu::visibility("hidden")]] const Elf64_Ehdr __ehdr_start;

namespace sinter::os {
namespace {

// A whole shared object, with no code: each of its symbols is an absolute address. The loader looks
// every import up in a namespace's first object first, which is how stand-ins take effect.
class SymbolFile {
 public:
  explicit SymbolFile(std::span<const StandIn> stand_ins) {
    describe_layout();
    for (const StandIn& stand_in : stand_ins) add(stand_in);
  }

 private:
  static constexpr size_t kMaxSymbols = 32, kMaxName = 32;

  void describe_layout() {
    header_.e_type = ET_DYN;
    header_.e_phoff = offsetof(SymbolFile, segments_);
    header_.e_phnum = std::size(segments_);
    header_.e_entry = header_.e_shoff = header_.e_shnum = header_.e_shstrndx = 0;
    const auto segment = [](uint32_t type, size_t start, size_t size, size_t alignment) {
      return Elf64_Phdr{type, PF_R | PF_W, start, start, start, size, size, alignment};
    };
    segments_[0] = segment(PT_LOAD, 0, sizeof *this, getpagesize());
    segments_[1] = segment(PT_DYNAMIC, offsetof(SymbolFile, tags_), sizeof tags_, 8);
    segments_[2] = segment(PT_GNU_STACK, 0, 0, 0);  // or the loader makes all stacks executable
    tags_[0] = {DT_HASH, {offsetof(SymbolFile, hash_)}};
    tags_[1] = {DT_SYMTAB, {offsetof(SymbolFile, symbols_)}};
    tags_[2] = {DT_SYMENT, {sizeof(Elf64_Sym)}};
    tags_[3] = {DT_STRTAB, {offsetof(SymbolFile, names_)}};
    tags_[4] = {DT_STRSZ, {sizeof names_}};
  }

  void add(const StandIn& stand_in) {
    const uint32_t index = hash_.symbols++;
    SINTER_ASSERT(index < kMaxSymbols && std::strlen(stand_in.name) < kMaxName);
    std::strcpy(names_[index], stand_in.name);
    Elf64_Sym& symbol = symbols_[index];
    symbol.st_name = index * kMaxName;
    symbol.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC);
    symbol.st_shndx = SHN_ABS;
    symbol.st_value = reinterpret_cast<Elf64_Addr>(stand_in.address);
    hash_.next[index] = hash_.first;
    hash_.first = index;
  }

  Elf64_Ehdr header_ = __ehdr_start;
  Elf64_Phdr segments_[3]{};
  Elf64_Dyn tags_[6]{};  // the last one ends the list
  struct {
    uint32_t buckets = 1, symbols = 1, first = 0, next[kMaxSymbols]{};  // symbol 0 stands for none
  } hash_;
  Elf64_Sym symbols_[kMaxSymbols]{};
  char names_[kMaxSymbols][kMaxName]{};
};

// A path to a file in memory. Debuggers open it too, so it stays open, and is not under "self".
std::string path_to(const SymbolFile& contents) {
  rlimit file_size{};
  getrlimit(RLIMIT_FSIZE, &file_size);  // a write beyond it raises a signal
  SINTER_CHECK(file_size.rlim_cur >= sizeof contents, Error, "the limit on file sizes is too low");
  constexpr const char* kOwnFiles = "/proc/thread-self/fd";
  SINTER_CHECK(exists(kOwnFiles), Error, "/proc cannot be read: {}", std::strerror(errno));
  const int file = memfd_create("sinter", MFD_CLOEXEC);
  SINTER_CHECK(file >= 0 && write(file, &contents, sizeof contents) == sizeof contents, Error,
               "a file in memory cannot be made: {}", std::strerror(errno));
  return format("{}/{}", real_path(kOwnFiles), file);
}

// At exit the loader shuts other namespaces down before the program's own, whose threads and
// destructors may still call into them. RTLD_NODELETE does not prevent that; an empty list does.
void drop_destructors(void* handle) {
  const link_map* library = nullptr;
  dlinfo(handle, RTLD_DI_LINKMAP, &library);
  for (Elf64_Dyn* tag = library->l_ld; tag->d_tag != DT_NULL; ++tag) {
    if (tag->d_tag != DT_FINI_ARRAYSZ) continue;
    char* size = reinterpret_cast<char*>(&tag->d_un);
    char* page = size - reinterpret_cast<uintptr_t>(size) % getpagesize();
    SINTER_CHECK(mprotect(page, 1, PROT_READ | PROT_WRITE) == 0, Error,
                 "the destructors of {} cannot be dropped: {}", library->l_name,
                 std::strerror(errno));
    tag->d_un.d_val = 0;
  }
}

// In the form of `environ`.
char** kept_for_good(std::vector<std::string> entries) {
  struct Kept {
    std::vector<std::string> entries;
    std::vector<char*> list;
    Kept* older;
  };
  static std::atomic<Kept*> newest{nullptr};  // a leak checker does not look into other namespaces
  Kept& kept = *new Kept{std::move(entries), {}, nullptr};
  kept.older = newest.exchange(&kept);
  for (std::string& entry : kept.entries) kept.list.push_back(entry.data());
  kept.list.push_back(nullptr);
  return kept.list.data();
}

}  // namespace

LinkNamespace::LinkNamespace(std::vector<StandIn> stand_ins, std::vector<std::string> environment) {
  // Two C libraries would hand out the same keys, for the same slots of each thread.
  stand_ins.insert(stand_ins.end(), {{"pthread_key_create", pthread_key_create},
                                     {"pthread_key_delete", pthread_key_delete},
                                     {"pthread_getspecific", pthread_getspecific},
                                     {"pthread_setspecific", pthread_setspecific}});
  dlinfo(open(path_to(SymbolFile(stand_ins))).handle_, RTLD_DI_LMID, &id_);
  *c_library().find<char***>("environ") = kept_for_good(std::move(environment));
}

SharedLibrary LinkNamespace::open(const std::string& file) const {
  // Lazy binding would have later calls wait for the loader's lock.
  SharedLibrary library(dlmopen(id_, file.c_str(), RTLD_NOW));
  SINTER_CHECK(library, Error, "{}", library.problem());
  drop_destructors(library.handle_);
  return library;
}

SharedLibrary LinkNamespace::c_library() const { return open(LIBC_SO); }

}  // namespace sinter::os
