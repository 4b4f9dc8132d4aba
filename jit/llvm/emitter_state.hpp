// The LLVM side of an Emitter, for the files that implement it.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "jit/llvm/emitter.hpp"

namespace sinter::jit {

struct Emitter::State {
  explicit State(llvm::Module& module) : module(module), ir(module.getContext()) {}

  llvm::Type* type_of(Type type, int lanes = 0) {
    llvm::Type* element = type == Type::F32    ? ir.getFloatTy()
                          : type == Type::F64  ? ir.getDoubleTy()
                          : type == Type::Bool ? ir.getInt1Ty()
                                               : ir.getIntNTy(8 * size_of(type));
    return lanes ? llvm::FixedVectorType::get(element, lanes) : element;
  }

  llvm::Module& module;
  llvm::IRBuilder<> ir;
  llvm::Function* function = nullptr;
  std::vector<llvm::AllocaInst*> variables;
  std::vector<Value> spill_areas;
  llvm::DenseMap<std::pair<llvm::Value*, int>, llvm::Value*> broadcasts;
  llvm::DenseMap<llvm::Constant*, llvm::Value*> tables;
};

/// The Value whose part k is `make(k)`.
template <class Make>
Value from_parts(Emitter& emitter, Type type, Shape shape, Make make) {
  Value result{&emitter, type, shape};
  for (int k = 0; k < shape.parts; ++k) result.parts.at(k) = make(k);
  return result;
}

}  // namespace sinter::jit
