// What must hold for every row of the op table, and the primitives that the common ones become.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <optional>
#include <sinter/error.hpp>

#include "kernel/serialize.hpp"
#include "ops/expand.hpp"
#include "ops/rule.hpp"

namespace sinter::ops {
namespace {

using kernel::Prim;
using ::testing::ElementsAre;

const Scalar kNumber = 5;

std::vector<Op> every_op() {
  std::vector<Op> ops;
  for (auto op = static_cast<size_t>(Op::convert); op < std::size(kRows); ++op)
    ops.push_back(static_cast<Op>(op));
  return ops;
}

// The first `tensors` operands are tensors of `dtype`, and the others `number`.
std::optional<StepCode> step_of(Op op, DType dtype, int tensors, const Scalar& number = kNumber) {
  const LayoutRef layout = make_layout("test", 2);
  std::vector<Argument> arguments(row_of(op).arity, {dtype, nullptr, &number});
  for (int i = 0; i < tensors && i < row_of(op).arity; ++i)
    arguments[i] = {op == Op::where && i == 0 ? DType::Bool : dtype, layout.get(), nullptr};
  try {
    return resolve(op, arguments);
  } catch (const TypeError&) {
    return std::nullopt;
  }
}

// Loads the operands, applies the step and stores its result.
kernel::Program program_of(const StepCode& code) {
  using Role = kernel::Operand::Role;
  kernel::Builder builder(2);
  const auto add = [&](Role role, DType dtype) {
    return builder.add_operand({role, stored_type(dtype), {kernel::kAnyStride, 2}});
  };
  const kernel::Value zero = builder.constant(kernel::Type::I64, 0);
  builder.begin_loop(0, zero, builder.extent(0));
  builder.begin_vector_loop(1, zero, builder.extent(1));
  std::vector<Element> operands;
  for (const DType dtype : std::span(code.takes, code.arity)) {
    const int slot = add(Role::Input, dtype);
    operands.push_back({decode(builder.load(slot), dtype),
                        is_complex(dtype) ? builder.load(slot, 1) : kernel::Value{}});
  }
  const Element result = expand(code, operands).result;
  const int slot = add(Role::Output, code.dtype);
  builder.store(slot, encode(result.re, code.dtype));
  if (is_complex(code.dtype)) builder.store(slot, result.im, 1);
  builder.end_loop();
  builder.end_loop();
  return builder.finish();
}

std::vector<Prim> work_of(Op op, DType dtype, int tensors = 4, const Scalar& number = kNumber) {
  std::vector<Prim> work;
  for (const kernel::Instruction& in : program_of(step_of(op, dtype, tensors, number).value()).code)
    if (in.prim >= Prim::Add) work.push_back(in.prim);
  return work;
}

int most_tensors(Op op) {
  return row_of(op).rule == Rule::Tuned ? 1 : row_of(op).rule == Rule::Scale ? 2 : 4;
}

TEST(EveryRow, ExpandsToAValidProgramForEachDTypeThatItTakes) {
  for (const Op op : every_op()) {
    int taken = 0;
    for (int dtype = 0; dtype <= static_cast<int>(DType::UInt64); ++dtype)
      for (const int tensors : {1, most_tensors(op)})
        if (const auto code = step_of(op, static_cast<DType>(dtype), tensors)) {
          EXPECT_NO_THROW(kernel::verify(program_of(*code)))
              << name_of(op) << " on " << dtype_name(static_cast<DType>(dtype));
          ++taken;
        }
    EXPECT_GT(taken, 0) << name_of(op);
  }
}

TEST(EveryRow, KeepsFloatsIfItSaysSo) {
  for (const Op op : every_op())
    for (const DType dtype : {DType::Float32, DType::Float64})
      for (int tensors = 1; keeps_floats(op) && tensors <= row_of(op).arity; ++tensors)
        for (const Scalar& number : {Scalar(0), Scalar(1), Scalar(2.0), Scalar(1e300)}) {
          StepCode kept{op, row_of(op).arity, false, dtype, {}};
          std::fill_n(kept.takes, kept.arity, dtype);
          const StepCode code = step_of(op, dtype, tensors, number).value();
          EXPECT_EQ(std::memcmp(&code, &kept, sizeof code), 0) << name_of(op);
        }
}

TEST(Primitives, AreFewForTheCommonOps) {
  EXPECT_THAT(work_of(Op::relu, DType::Float32), ElementsAre(Prim::Max));
  EXPECT_THAT(work_of(Op::add, DType::Bool), ElementsAre(Prim::Or));
  EXPECT_THAT(work_of(Op::maximum, DType::UInt8), ElementsAre(Prim::Max));
  EXPECT_THAT(work_of(Op::add_alpha, DType::Float64, 2), ElementsAre(Prim::Fma));
  EXPECT_THAT(work_of(Op::floor, DType::Int32), ElementsAre());
}

TEST(Primitives, SayWhatTheOpMeans) {
  EXPECT_THAT(work_of(Op::floor_divide, DType::Int32), ElementsAre(Prim::FloorDiv));
  EXPECT_THAT(work_of(Op::floor_divide, DType::UInt8), ElementsAre(Prim::Div));
  EXPECT_THAT(work_of(Op::remainder, DType::Int64),
              ElementsAre(Prim::FloorDiv, Prim::Mul, Prim::Sub));
  EXPECT_THAT(work_of(Op::clamp, DType::Float32), ElementsAre(Prim::MaxOrNan, Prim::MinOrNan));
  EXPECT_THAT(work_of(Op::neg, DType::BFloat16),
              ElementsAre(Prim::UnpackBFloat16, Prim::Neg, Prim::PackBFloat16));
}

TEST(Primitives, ReplaceThePowersThatPyTorchReplaces) {
  EXPECT_THAT(work_of(Op::pow, DType::Float32, 1, 2), ElementsAre(Prim::Mul));
  EXPECT_THAT(work_of(Op::pow, DType::Int16, 1, 3), ElementsAre(Prim::Mul, Prim::Mul));
  EXPECT_THAT(work_of(Op::pow, DType::Float32, 1, 0.5), ElementsAre(Prim::Sqrt));
  EXPECT_THAT(work_of(Op::pow, DType::Float32, 1, -0.5), ElementsAre(Prim::Sqrt, Prim::Div));
  EXPECT_THAT(work_of(Op::pow, DType::Float32, 1, -1), ElementsAre(Prim::Div));
  EXPECT_THAT(work_of(Op::pow, DType::Float32, 1, -2), ElementsAre(Prim::Mul, Prim::Div));
}

TEST(Primitives, RoundAHalfOnlyIfItMayHaveChanged) {
  EXPECT_THAT(work_of(Op::convert, DType::BFloat16), ElementsAre());
  EXPECT_THAT(work_of(Op::sqrt, DType::Float16),
              ElementsAre(Prim::FromHalf, Prim::Sqrt, Prim::ToHalf));
  EXPECT_THAT(work_of(Op::relu, DType::BFloat16), ::testing::Not(::testing::Contains(Prim::Call)));
}

TEST(Faults, AreLookedForOnlyWhereAnIntegerDivisorMayBeZero) {
  EXPECT_TRUE(step_of(Op::remainder, DType::Int32, 2)->can_fault);
  EXPECT_TRUE(step_of(Op::floor_divide, DType::Int8, 1, 256)->can_fault);
  EXPECT_FALSE(step_of(Op::floor_divide, DType::Int32, 1, 256)->can_fault);
  EXPECT_FALSE(step_of(Op::remainder, DType::Float32, 2)->can_fault);
  EXPECT_FALSE(step_of(Op::div, DType::Int32, 2)->can_fault);
}

}  // namespace
}  // namespace sinter::ops
