#include "jit/llvm/linker.hpp"

#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>

#include "jit/llvm/emitter.hpp"
#include "jit/llvm/versions.hpp"
#include "support/check.hpp"

namespace sinter::jit {
namespace {

namespace orc = llvm::orc;
using llvm::jitlink::JITLinkMemoryManager;

// The code is position-independent, so any page would do.
constexpr uint64_t kLinkAddress = 0x100000;

// Has JITLink lay the sections out one after the other in a vector, and maps nothing.
class ImageMemory : public JITLinkMemoryManager {
 public:
  explicit ImageMemory(std::vector<uint8_t>& image) : image_(image) {}

  void allocate(const llvm::jitlink::JITLinkDylib*, llvm::jitlink::LinkGraph& graph,
                OnAllocatedFunction done) override {
    llvm::jitlink::BasicLayout layout(graph);
    uint64_t size = 0;
    for (auto& [group, segment] : layout.segments()) {
      if (llvm::to_underlying(group.getMemProt()) & llvm::to_underlying(orc::MemProt::Write))
        return done(
            llvm::createStringError(std::errc::not_supported, "the kernel has writable data"));
      size = llvm::alignTo(size, std::max(segment.Alignment, llvm::Align(kCacheLine)));
      segment.Addr = orc::ExecutorAddr(kLinkAddress + size);
      size += segment.ContentSize + segment.ZeroFillSize;
    }
    image_.assign(size, 0);
    for (auto& [group, segment] : layout.segments())
      segment.WorkingMem = reinterpret_cast<char*>(&image_[segment.Addr.getValue() - kLinkAddress]);
    if (llvm::Error error = layout.apply()) return done(std::move(error));
    done(std::make_unique<Allocation>());
  }

  void deallocate(std::vector<FinalizedAlloc> allocations, OnDeallocatedFunction done) override {
    for (FinalizedAlloc& allocation : allocations) allocation.release();
    done(llvm::Error::success());
  }

 private:
  struct Allocation : InFlightAlloc {
    void abandon(OnAbandonedFunction done) override { done(llvm::Error::success()); }
    void finalize(OnFinalizedFunction done) override {
      done(FinalizedAlloc(orc::ExecutorAddr(kLinkAddress)));
    }
  };

  std::vector<uint8_t>& image_;
};

// A session must have one. Nothing is run or allocated through it, and it starts no thread.
std::unique_ptr<orc::ExecutorProcessControl> idle_executor() {
  constexpr unsigned kAnyPageSize = 4096;
  return std::make_unique<orc::SelfExecutorProcessControl>(
      std::make_shared<orc::SymbolStringPool>(), std::make_unique<orc::InPlaceTaskDispatcher>(),
      llvm::Triple(), kAnyPageSize, nullptr);
}

}  // namespace

// The session holds this object alone, so a call into any library is a symbol that it cannot find.
kernel::NativeCode link(std::string_view object, Isa isa) {
  kernel::NativeCode code;
  code.isa = isa;
  std::string problems;
  const auto note = [&](llvm::Error error) {
    if (error) problems += (problems.empty() ? "" : "; ") + llvm::toString(std::move(error));
  };

  ImageMemory memory(code.image);
  orc::ExecutionSession session(idle_executor());
  session.setErrorReporter(note);
  orc::ObjectLinkingLayer layer(session, memory);
  orc::JITDylib& library = session.createBareJITDylib("sinter");
  note(layer.add(library, llvm::MemoryBuffer::getMemBufferCopy(object)));
  if (llvm::Expected<orc::ExecutorSymbolDef> entry = session.lookup({&library}, kEntryName))
    code.entry = static_cast<uint32_t>(entry->getAddress().getValue() - kLinkAddress);
  else
    note(entry.takeError());
  note(session.endSession());

  SINTER_CHECK(problems.empty(), InternalError, "a bug in sinter: the kernel does not link: {}",
               problems);
  return code;
}

}  // namespace sinter::jit
