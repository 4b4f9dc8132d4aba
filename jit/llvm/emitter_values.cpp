// The Emitter's constants, arithmetic and shuffles.
#include <llvm/Analysis/VectorUtils.h>

#include "jit/llvm/emitter_state.hpp"
#include "jit/llvm/versions.hpp"
#include "support/check.hpp"

namespace sinter::jit {
namespace {

using Ir = llvm::IRBuilder<>;
using llvm::CmpInst;
namespace intrinsics = llvm::Intrinsic;

llvm::Value* float_instruction(Ir& ir, Prim prim, llvm::Value* a, llvm::Value* b, llvm::Value* c) {
  switch (prim) {
    case Prim::Add: return ir.CreateFAdd(a, b);
    case Prim::Sub: return ir.CreateFSub(a, b);
    case Prim::Mul: return ir.CreateFMul(a, b);
    case Prim::Div: return ir.CreateFDiv(a, b);
    case Prim::Neg: return ir.CreateFNeg(a);
    case Prim::Abs: return ir.CreateUnaryIntrinsic(intrinsics::fabs, a);
    case Prim::Min: return ir.CreateSelect(ir.CreateFCmpOLT(a, b), a, b);
    case Prim::Max: return ir.CreateSelect(ir.CreateFCmpOGT(a, b), a, b);
    case Prim::Fma: return ir.CreateIntrinsic(intrinsics::fma, a->getType(), {a, b, c});
    case Prim::Sqrt: return ir.CreateUnaryIntrinsic(intrinsics::sqrt, a);
    case Prim::Floor: return ir.CreateUnaryIntrinsic(intrinsics::floor, a);
    case Prim::Ceil: return ir.CreateUnaryIntrinsic(intrinsics::ceil, a);
    case Prim::Trunc: return ir.CreateUnaryIntrinsic(intrinsics::trunc, a);
    case Prim::Round: return ir.CreateUnaryIntrinsic(intrinsics::roundeven, a);
    case Prim::Eq: return ir.CreateFCmpOEQ(a, b);
    case Prim::Ne: return ir.CreateFCmpUNE(a, b);
    case Prim::Lt: return ir.CreateFCmpOLT(a, b);
    case Prim::Le: return ir.CreateFCmpOLE(a, b);
    default: fail<InternalError>("{} does not take floats", name_of(prim));
  }
}

// The integers whose signs `mask` tests, if it does.
llvm::Value* signs_of(llvm::Value* mask) {
  const auto* test = llvm::dyn_cast<llvm::ICmpInst>(mask);
  const bool is_wide = test && test->getPredicate() == CmpInst::ICMP_SLT &&
                       llvm::isa<llvm::ConstantAggregateZero>(test->getOperand(1));
  return is_wide ? test->getOperand(0) : nullptr;
}

// Wide masks stay wide.
llvm::Value* conjunction(Ir& ir, llvm::Value* a, llvm::Value* b) {
  llvm::Value *first = signs_of(a), *second = signs_of(b);
  if (!first || !second || first->getType() != second->getType()) return ir.CreateAnd(a, b);
  return ir.CreateIsNeg(ir.CreateAnd(first, second));
}

llvm::Value* integer_instruction(Ir& ir, Prim prim, bool sign, llvm::Value* a, llvm::Value* b) {
  switch (prim) {
    case Prim::Add: return ir.CreateAdd(a, b);
    case Prim::Sub: return ir.CreateSub(a, b);
    case Prim::Mul: return ir.CreateMul(a, b);
    case Prim::Div: return sign ? ir.CreateSDiv(a, b) : ir.CreateUDiv(a, b);
    case Prim::Neg: return ir.CreateNeg(a);
    case Prim::Abs: return sign ? ir.CreateBinaryIntrinsic(intrinsics::abs, a, ir.getFalse()) : a;
    case Prim::Min:
      return ir.CreateBinaryIntrinsic(sign ? intrinsics::smin : intrinsics::umin, a, b);
    case Prim::Max:
      return ir.CreateBinaryIntrinsic(sign ? intrinsics::smax : intrinsics::umax, a, b);
    case Prim::And: return conjunction(ir, a, b);
    case Prim::Or: return ir.CreateOr(a, b);
    case Prim::Xor: return ir.CreateXor(a, b);
    case Prim::Shl: return ir.CreateShl(a, b);
    case Prim::Shr: return sign ? ir.CreateAShr(a, b) : ir.CreateLShr(a, b);
    case Prim::Eq: return ir.CreateICmpEQ(a, b);
    case Prim::Ne: return ir.CreateICmpNE(a, b);
    case Prim::Lt: return ir.CreateICmp(sign ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT, a, b);
    case Prim::Le: return ir.CreateICmp(sign ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE, a, b);
    default: fail<InternalError>("{} does not take integers", name_of(prim));
  }
}

// LLVM would see through a narrowing and a widening only if they stood in one block.
llvm::Value* conversion(Ir& ir, llvm::Value* x, bool from_signed, llvm::Type* type,
                        bool to_signed) {
  const auto cast = llvm::CastInst::getCastOpcode(x, from_signed, type, to_signed);
  const auto* narrowed = llvm::dyn_cast<llvm::TruncInst>(x);
  if (cast != llvm::Instruction::ZExt || !narrowed || narrowed->getSrcTy() != type)
    return ir.CreateCast(cast, x, type);
  return ir.CreateAnd(narrowed->getOperand(0),
                      llvm::maskTrailingOnes<uint64_t>(x->getType()->getScalarSizeInBits()));
}

Shape common_shape(std::initializer_list<Value> values) {
  Shape shape;
  for (const Value& value : values) {
    if (!value.varying()) continue;
    SINTER_ASSERT(shape.lanes == 0 || shape == value.shape);
    shape = value.shape;
  }
  return shape;
}

}  // namespace

Value Emitter::constant(Type type, uint64_t bits) {
  const unsigned width = type == Type::Bool ? 1 : 8 * size_of(type);
  llvm::Constant* integer = state_->ir.getInt(llvm::APInt(64, bits).trunc(width));
  return {this, type, {}, {llvm::ConstantExpr::getBitCast(integer, state_->type_of(type))}};
}

Value Emitter::constants(Type type, std::span<const uint64_t> bits) {
  std::vector<llvm::Constant*> lanes;
  for (const uint64_t lane : bits)
    lanes.push_back(llvm::cast<llvm::Constant>(constant(type, lane).parts[0]));
  return {this, type, {static_cast<int>(bits.size()), 1}, {llvm::ConstantVector::get(lanes)}};
}

Value Emitter::apply(Prim prim, Type type, const Value& a, const Value& b, const Value& c) {
  Ir& ir = state_->ir;
  const Shape shape = common_shape({a, b, c});
  const Value first = broadcast(a, shape), second = broadcast(b, shape),
              third = broadcast(c, shape);
  llvm::Type* result = state_->type_of(type, shape.lanes);
  llvm::Type* half = result->getWithNewType(ir.getHalfTy());
  return from_parts(*this, type, shape, [&](int k) {
    llvm::Value *x = first.parts[k], *y = second.parts[k], *z = third.parts[k];
    switch (prim) {
      case Prim::Select: return ir.CreateSelect(x, y, z);
      case Prim::Convert: return conversion(ir, x, is_signed(a.type), result, is_signed(type));
      case Prim::Bitcast: return ir.CreateBitCast(x, result);
      case Prim::FromHalf: return ir.CreateFPExt(ir.CreateBitCast(x, half), result);
      case Prim::ToHalf: return ir.CreateBitCast(ir.CreateFPTrunc(x, half), result);
      default:
        return is_float(a.type) ? float_instruction(ir, prim, x, y, z)
                                : integer_instruction(ir, prim, is_signed(a.type), x, y);
    }
  });
}

Value Emitter::intrinsic(std::string_view name, Type type, std::initializer_list<Value> arguments) {
  const Shape shape = common_shape(arguments);
  const intrinsics::ID id = intrinsic_named(name);
  SINTER_ASSERT(id != intrinsics::not_intrinsic);
  return from_parts(*this, type, shape, [&](int k) {
    std::vector<llvm::Value*> values;
    for (const Value& argument : arguments)
      values.push_back(argument.parts[argument.varying() ? k : 0]);
    return state_->ir.CreateIntrinsic(state_->type_of(type, shape.lanes), id, values);
  });
}

Value Emitter::broadcast(const Value& value, Shape shape) {
  if (!value || value.varying() || shape.lanes == 0) return value;
  llvm::Value*& vector = state_->broadcasts[{value.parts[0], shape.lanes}];
  const auto spread = [&](llvm::Value* scalar) {
    Ir& ir = state_->ir;
    if (value.type != Type::Bool || !target.has_wide_masks(shape.lanes))
      return ir.CreateVectorSplat(shape.lanes, scalar);
    return ir.CreateIsNeg(
        ir.CreateVectorSplat(shape.lanes, ir.CreateSExt(scalar, ir.getInt32Ty())));
  };
  if (!vector) beside(value, [&] { vector = spread(value.parts[0]); });
  return from_parts(*this, value.type, shape, [&](int) { return vector; });
}

Value Emitter::regroup(const Value& value, int lanes) {
  const int old_lanes = value.shape.lanes;
  if (old_lanes == lanes || old_lanes == 0) return value;
  SINTER_ASSERT(value.shape.elements() % lanes == 0);
  return from_parts(*this, value.type, {lanes, value.shape.elements() / lanes}, [&](int k) {
    const int first = k * lanes;
    if (lanes > old_lanes)
      return llvm::concatenateVectors(
          state_->ir, llvm::ArrayRef(&value.parts[first / old_lanes], size_t(lanes / old_lanes)));
    return state_->ir.CreateShuffleVector(value.parts[first / old_lanes],
                                          llvm::createSequentialMask(first % old_lanes, lanes, 0));
  });
}

Value Emitter::shuffle(const Value& value, std::span<const int> indices) {
  const llvm::ArrayRef mask(indices.data(), indices.size());
  return from_parts(*this, value.type, {static_cast<int>(indices.size()), value.shape.parts},
                    [&](int k) { return state_->ir.CreateShuffleVector(value.parts[k], mask); });
}

Value Emitter::reinterpret(const Value& value, Type type) {
  const int lanes = value.shape.lanes * size_of(value.type) / size_of(type);
  return from_parts(*this, type, {lanes, value.shape.parts}, [&](int k) {
    return state_->ir.CreateBitCast(value.parts[k], state_->type_of(type, lanes));
  });
}

Value Emitter::before_widening(const Value& value) {
  if (!value.varying() || value.type != Type::I64) return value;
  Value source{this, Type::I32, value.shape};
  for (int k = 0; k < value.shape.parts; ++k) {
    const auto* widening = llvm::dyn_cast<llvm::SExtInst>(value.parts[k]);
    if (!widening || widening->getSrcTy()->getScalarSizeInBits() != 32) return value;
    source.parts[k] = widening->getOperand(0);
  }
  return source;
}

Value Emitter::extract(const Value& value, int element) {
  if (!value.varying()) return value;
  const int lanes = value.shape.lanes;
  llvm::Value* lane =
      state_->ir.CreateExtractElement(value.parts[element / lanes], element % lanes);
  return {this, value.type, {}, {lane}};
}

Value Emitter::assemble(std::span<const Value> scalars) {
  const Type type = scalars[0].type;
  const int lanes = static_cast<int>(scalars.size());
  llvm::Value* vector = llvm::PoisonValue::get(state_->type_of(type, lanes));
  for (int lane = 0; lane < lanes; ++lane)
    vector = state_->ir.CreateInsertElement(vector, scalars[lane].parts[0], lane);
  return {this, type, {lanes, 1}, {vector}};
}

Value Emitter::to_mask(const Value& bits, int lanes) {
  Ir& ir = state_->ir;
  llvm::Value* low = ir.CreateTrunc(bits.parts[0], ir.getIntNTy(lanes));
  return {
      this, Type::Bool, {lanes, 1}, {ir.CreateBitCast(low, state_->type_of(Type::Bool, lanes))}};
}

Value Emitter::any(const Value& mask) {
  if (!mask.varying()) return mask;
  llvm::Value* lanes = state_->ir.CreateOr(llvm::ArrayRef(mask.parts.data(), mask.shape.parts));
  return {this, Type::Bool, {}, {state_->ir.CreateOrReduce(lanes)}};
}

Value join(std::span<const Value> values) {
  Value joined = values[0];
  for (const Value& value : values.subspan(1))
    for (int k = 0; k < value.shape.parts; ++k)
      joined.parts.at(joined.shape.parts++) = value.parts[k];
  return joined;
}

}  // namespace sinter::jit
