// The Emitter's function, memory and control flow.
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "jit/llvm/emitter_state.hpp"
#include "support/check.hpp"

namespace sinter::jit {
namespace {

constexpr int kSpillBytes = 1024;

llvm::Align alignment_of(Type type) { return llvm::Align(size_of(type)); }

llvm::Value* pointer_to_part(llvm::IRBuilder<>& ir, const Value& address, int offset) {
  llvm::Value* pointer = ir.CreateIntToPtr(address.parts[0], ir.getPtrTy());
  return offset ? ir.CreateConstGEP1_64(ir.getInt8Ty(), pointer, offset) : pointer;
}

llvm::Value* pointers(llvm::IRBuilder<>& ir, llvm::Value* addresses) {
  return ir.CreateIntToPtr(addresses, addresses->getType()->getWithNewType(ir.getPtrTy()));
}

int part_bytes(const Value& value) { return value.shape.lanes * size_of(value.type); }

llvm::IRBuilder<> at_start_of(llvm::Function& function) {
  return {&function.getEntryBlock(), function.getEntryBlock().begin()};
}

}  // namespace

Emitter::Emitter(llvm::Module& module, Target target)
    : target(target), state_(std::make_unique<State>(module)) {
  auto* signature = llvm::FunctionType::get(state_->ir.getInt64Ty(), state_->ir.getPtrTy(), false);
  llvm::Function* function =
      llvm::Function::Create(signature, llvm::Function::ExternalLinkage, kEntryName, module);
  function->setDSOLocal(true);
  function->setDoesNotThrow();
  function->addFnAttr("no-jump-tables", "true");
  if (target.is_avx512()) {
    function->addFnAttr("min-legal-vector-width", "512");
    function->addFnAttr("prefer-vector-width", "512");
  }
  state_->function = function;
  enter(new_block("entry"));
}

Emitter::~Emitter() = default;

Value Emitter::argument() {
  auto& ir = state_->ir;
  return {this, Type::I64, {}, {ir.CreatePtrToInt(state_->function->getArg(0), ir.getInt64Ty())}};
}

void Emitter::finish(const Value& result) {
  state_->ir.CreateRet(result.parts[0]);
  llvm::DominatorTree dominators(*state_->function);
  llvm::PromoteMemToReg(state_->variables, dominators);
}

Value Emitter::hidden_constant(uint32_t bits) {
  llvm::BasicBlock& entry = current_block()->getParent()->getEntryBlock();
  llvm::IRBuilder<> ir(&entry, entry.getFirstInsertionPt());
  auto* type = llvm::FunctionType::get(ir.getInt32Ty(), {ir.getInt32Ty()}, false);
  llvm::CallInst* same =
      ir.CreateCall(llvm::InlineAsm::get(type, "", "=r,0", false), ir.getInt32(bits));
  same->setDoesNotAccessMemory();
  return {this, Type::U32, {}, {same}};
}

Value Emitter::table(std::span<const std::byte> bytes) {
  auto& ir = state_->ir;
  llvm::Constant* contents = llvm::ConstantDataArray::get(
      ir.getContext(),
      llvm::ArrayRef(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()));
  llvm::Value*& address = state_->tables[contents];
  if (!address) {
    const std::string name = format("table{}", state_->tables.size());
    auto* global = llvm::cast<llvm::GlobalVariable>(
        state_->module.getOrInsertGlobal(name, contents->getType()));
    global->setInitializer(contents);
    global->setConstant(true);
    global->setLinkage(llvm::GlobalValue::PrivateLinkage);
    global->setAlignment(llvm::Align(16));
    // As a constant expression it could end up in the constant pool, as an absolute address.
    address =
        at_start_of(*state_->function).Insert(new llvm::PtrToIntInst(global, ir.getInt64Ty()));
  }
  return {this, Type::I64, {}, {address}};
}

Value Emitter::stack(int bytes, int alignment) {
  llvm::IRBuilder<> ir = at_start_of(*state_->function);
  llvm::AllocaInst* memory = ir.CreateAlloca(llvm::ArrayType::get(ir.getInt8Ty(), bytes));
  memory->setAlignment(llvm::Align(alignment));
  return {this, Type::I64, {}, {ir.CreatePtrToInt(memory, ir.getInt64Ty())}};
}

Value Emitter::spill_area(int index) {
  while (std::ssize(state_->spill_areas) <= index)
    state_->spill_areas.push_back(stack(kSpillBytes));
  return state_->spill_areas[index];
}

Value Emitter::load(Type type, Shape shape, const Value& address, const Value& mask) {
  auto& ir = state_->ir;
  llvm::Type* loaded = state_->type_of(type, shape.lanes);
  return from_parts(*this, type, shape, [&](int k) -> llvm::Value* {
    llvm::Value* pointer = pointer_to_part(ir, address, k * shape.lanes * size_of(type));
    if (!mask) return ir.CreateAlignedLoad(loaded, pointer, alignment_of(type));
    return ir.CreateMaskedLoad(loaded, pointer, alignment_of(type), mask.parts[k],
                               llvm::Constant::getNullValue(loaded));
  });
}

void Emitter::store(const Value& value, const Value& address, const Value& mask) {
  auto& ir = state_->ir;
  for (int k = 0; k < value.shape.parts; ++k) {
    llvm::Value* pointer = pointer_to_part(ir, address, k * part_bytes(value));
    if (mask)
      ir.CreateMaskedStore(value.parts[k], pointer, alignment_of(value.type), mask.parts[k]);
    else
      ir.CreateAlignedStore(value.parts[k], pointer, alignment_of(value.type));
  }
}

void Emitter::stream(const Value& value, const Value& address) {
  auto& ir = state_->ir;
  auto* yes = llvm::MDNode::get(ir.getContext(), llvm::ConstantAsMetadata::get(ir.getInt32(1)));
  const llvm::Align alignment = llvm::commonAlignment(llvm::Align(kCacheLine), part_bytes(value));
  for (int k = 0; k < value.shape.parts; ++k) {
    llvm::Value* pointer = pointer_to_part(ir, address, k * part_bytes(value));
    ir.CreateAlignedStore(value.parts[k], pointer, alignment)
        ->setMetadata(llvm::LLVMContext::MD_nontemporal, yes);
  }
}

void Emitter::fence_streams() {
  SINTER_ASSERT(target.is_x86());
  auto& ir = state_->ir;
  ir.CreateCall(state_->module.getOrInsertFunction("llvm.x86.sse.sfence", ir.getVoidTy()));
}

void Emitter::prefetch(const Value& address) {
  auto& ir = state_->ir;
  llvm::Value *for_reading = ir.getInt32(0), *into_l1 = ir.getInt32(3), *as_data = ir.getInt32(1);
  ir.CreateIntrinsic(llvm::Intrinsic::prefetch, ir.getPtrTy(),
                     {pointer_to_part(ir, address, 0), for_reading, into_l1, as_data});
}

Value Emitter::gather(Type type, const Value& addresses, const Value& mask) {
  auto& ir = state_->ir;
  llvm::Type* loaded = state_->type_of(type, addresses.shape.lanes);
  return from_parts(*this, type, addresses.shape, [&](int k) {
    return ir.CreateMaskedGather(loaded, pointers(ir, addresses.parts[k]), alignment_of(type),
                                 mask.parts[k], llvm::Constant::getNullValue(loaded));
  });
}

void Emitter::scatter(const Value& value, const Value& addresses, const Value& mask) {
  auto& ir = state_->ir;
  for (int k = 0; k < value.shape.parts; ++k)
    ir.CreateMaskedScatter(value.parts[k], pointers(ir, addresses.parts[k]),
                           alignment_of(value.type), mask.parts[k]);
}

void Emitter::call(const Value& address, std::span<const Value> arguments) {
  auto& ir = state_->ir;
  const std::vector<llvm::Type*> types(arguments.size(), ir.getInt64Ty());
  std::vector<llvm::Value*> values;
  for (const Value& argument : arguments) values.push_back(argument.parts[0]);
  ir.CreateCall(llvm::FunctionType::get(ir.getVoidTy(), types, false),
                pointer_to_part(ir, address, 0), values);
}

Variable Emitter::variable(const Value& initial) {
  llvm::IRBuilder<> ir = at_start_of(*state_->function);
  const Variable variable{from_parts(*this, initial.type, initial.shape, [&](int k) {
    return state_->variables.emplace_back(ir.CreateAlloca(initial.parts[k]->getType()));
  })};
  write(variable, initial);
  return variable;
}

Value Emitter::read(const Variable& variable) {
  const Value& slots = variable.slots;
  llvm::Type* type = state_->type_of(slots.type, slots.shape.lanes);
  return from_parts(*this, slots.type, slots.shape,
                    [&](int k) { return state_->ir.CreateLoad(type, slots.parts[k]); });
}

void Emitter::write(const Variable& variable, const Value& value) {
  SINTER_ASSERT(value.shape == variable.slots.shape && value.type == variable.slots.type);
  for (int k = 0; k < value.shape.parts; ++k)
    state_->ir.CreateStore(value.parts[k], variable.slots.parts[k]);
}

Block Emitter::new_block(const char* name) {
  return llvm::BasicBlock::Create(state_->ir.getContext(), name, state_->function);
}

Block Emitter::current_block() const { return state_->ir.GetInsertBlock(); }

void Emitter::enter(Block block) {
  if (block != &state_->function->back()) block->moveAfter(&state_->function->back());
  state_->ir.SetInsertPoint(block);
}

void Emitter::jump(Block block) { state_->ir.CreateBr(block); }

void Emitter::branch(const Value& condition, Block if_set, Block if_clear, Odds odds) {
  constexpr uint32_t kWeights[][2] = {{1, 4000}, {1, 1}, {31, 1}};
  const auto [set, clear] = kWeights[static_cast<int>(odds)];
  state_->ir.CreateCondBr(condition.parts[0], if_set, if_clear,
                          llvm::MDBuilder(state_->ir.getContext()).createBranchWeights(set, clear));
}

Value Emitter::merge(const Value& a, Block from_a, const Value& b, Block from_b) {
  const Shape shape = a.varying() ? a.shape : b.shape;
  const Value first = broadcast(a, shape), second = broadcast(b, shape);
  return from_parts(*this, a.type, shape, [&](int k) {
    llvm::PHINode* phi = state_->ir.CreatePHI(first.parts[k]->getType(), 2);
    phi->addIncoming(first.parts[k], from_a);
    phi->addIncoming(second.parts[k], from_b);
    return phi;
  });
}

void Emitter::beside(const Value& value, const std::function<void()>& derive) {
  const llvm::IRBuilderBase::InsertPointGuard guard(state_->ir);
  if (auto* definition = llvm::dyn_cast<llvm::Instruction>(value.parts[0])) {
    Block block = definition->getParent();
    state_->ir.SetInsertPoint(block, llvm::isa<llvm::PHINode>(definition)
                                         ? block->getFirstNonPHIIt()
                                         : std::next(definition->getIterator()));
  }
  derive();
}

}  // namespace sinter::jit
