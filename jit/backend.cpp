#include "jit/backend.hpp"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Pass.h>
#include <llvm/PassInfo.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <mutex>

#include "jit/generator.hpp"
#include "jit/llvm/linker.hpp"
#include "jit/llvm/versions.hpp"
#include "support/check.hpp"

namespace sinter::jit {
namespace {

void register_x86() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
}

void register_aarch64() {
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
}

llvm::TargetMachine* create_machine(Target target) {
  [[maybe_unused]] static const bool registered = (register_x86(), register_aarch64(), true);
  const char* name = target.is_x86() ? "x86_64-unknown-linux-gnu" : "aarch64-unknown-linux-gnu";
  const auto triple = as_argument(llvm::Triple(name));
  std::string error;
  const llvm::Target* found = llvm::TargetRegistry::lookupTarget(triple, error);
  SINTER_CHECK(found, InternalError, "LLVM cannot compile for {}: {}", name, error);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return found->createTargetMachine(triple, target.is_x86() ? isa_name(target.isa) : "generic", "",
                                    options, llvm::Reloc::PIC_, llvm::CodeModel::Small,
                                    llvm::CodeGenOptLevel::Default);
}

// A TargetMachine takes a millisecond to make and serves one thread at a time, so one is kept for
// each instruction set. Whoever finds it taken makes another, so a forked child never waits.
class BorrowedMachine {
 public:
  explicit BorrowedMachine(Target target) {
    Kept& kept = kept_[static_cast<int>(target.isa)];
    lock_ = std::unique_lock(kept.mutex, std::try_to_lock);
    if (!lock_)
      own_.reset(create_machine(target));
    else if (!kept.machine)
      kept.machine = create_machine(target);
    machine_ = lock_ ? kept.machine : own_.get();
  }

  llvm::TargetMachine* operator->() const { return machine_; }

 private:
  struct Kept {
    std::mutex mutex;
    llvm::TargetMachine* machine;  // never freed, since a compile may be running at exit
  };
  static inline Kept kept_[static_cast<int>(Isa::Neon) + 1];
  std::unique_lock<std::mutex> lock_;
  std::unique_ptr<llvm::TargetMachine> own_;
  llvm::TargetMachine* machine_;
};

// LLVM's code generator without the optional passes that would spend time on undoing the
// generator's choices, or on finding what it never writes.
class LeanPipeline : public llvm::legacy::PassManager {
 public:
  void add(llvm::Pass* pass) override {
    static constexpr llvm::StringLiteral kSkipped[] = {"loop-reduce",
                                                       "canon-freeze",
                                                       "mergeicmps",
                                                       "expand-memcmp",
                                                       "consthoist",
                                                       "partially-inline-libcalls",
                                                       "select-optimize",
                                                       "x86-partial-reduction",
                                                       "machine-scheduler",
                                                       "machine-combiner",
                                                       "x86-cmov-conversion",
                                                       "early-ifcvt",
                                                       "x86-domain-reassignment",
                                                       "x86-avoid-SFB",
                                                       "loop-data-prefetch",
                                                       "simplifycfg",
                                                       "interleaved-load-combine"};
    const llvm::PassInfo* info = llvm::Pass::lookupPassInfo(pass->getPassID());
    if (info && llvm::is_contained(kSkipped, info->getPassArgument()))
      delete pass;
    else
      PassManager::add(pass);
  }
};

class Compilation {
 public:
  Compilation(const Program& program, Target target) : machine_(target) {
    module_.setTargetTriple(as_argument(machine_->getTargetTriple()));
    module_.setDataLayout(machine_->createDataLayout());
    generate(program, target, module_);
    std::string problems;
    llvm::raw_string_ostream stream(problems);
    SINTER_CHECK(!llvm::verifyModule(module_, &stream), InternalError,
                 "a bug in sinter: the generated IR is invalid: {}", problems);
  }

  std::string ir() const {
    std::string text;
    llvm::raw_string_ostream stream(text);
    module_.print(stream, nullptr);
    return text;
  }

  std::string emit(llvm::CodeGenFileType kind) {
    llvm::SmallString<0> bytes;
    llvm::raw_svector_ostream stream(bytes);
    {
      LeanPipeline pipeline;
      SINTER_ASSERT(!machine_->addPassesToEmitFile(pipeline, stream, nullptr, kind));
      pipeline.run(module_);
    }
    return std::string(bytes);
  }

 private:
  BorrowedMachine machine_;
  // A context never frees its constants, so each compilation has its own.
  llvm::LLVMContext context_;
  llvm::Module module_{"sinter", context_};
};

}  // namespace

kernel::NativeCode compile_to_image(const Program& program, Target target) {
  return link(Compilation(program, target).emit(llvm::CodeGenFileType::ObjectFile), target.isa);
}

std::string compile_to_ir(const Program& program, Target target) {
  return Compilation(program, target).ir();
}

std::string compile_to_assembly(const Program& program, Target target) {
  return Compilation(program, target).emit(llvm::CodeGenFileType::AssemblyFile);
}

const char* llvm_version() { return LLVM_VERSION_STRING; }

}  // namespace sinter::jit
