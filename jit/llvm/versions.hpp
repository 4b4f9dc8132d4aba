// All that differs between the versions of LLVM that we build with.
#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/TargetParser/Triple.h>

#if LLVM_VERSION_MAJOR >= 21
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>
#else
#include <llvm/ExecutionEngine/Orc/ExecutorProcessControl.h>
#endif

namespace sinter::jit {

/// A target's name, in the form that LLVM's functions take.
#if LLVM_VERSION_MAJOR >= 21
inline llvm::Triple as_argument(const llvm::Triple& triple) { return triple; }
#else
inline std::string as_argument(const llvm::Triple& triple) { return triple.str(); }
#endif

inline llvm::Intrinsic::ID intrinsic_named(llvm::StringRef name) {
#if LLVM_VERSION_MAJOR >= 20
  return llvm::Intrinsic::lookupIntrinsicID(name);
#else
  return llvm::Function::lookupIntrinsicID(name);
#endif
}

}  // namespace sinter::jit
